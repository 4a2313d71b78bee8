// The springboard: a nest for one igloo, on two steel leaves that lie one above the other. Millimetres.
// Each end of the leaves is clamped by metal alone, since plastic creeps. The nest reaches back over the
// leaves' middle, where a weight bends them without tipping the moving clamp.

part = "nest"; // [nest, frame]

// Guesses: measure your igloos (springboard.md).
igloo_diameter = 42;
porch_width = 16;
nest_clearance = 0.3;

leaf_length = 80;      // between the jaws
leaf_width = 12.7;
leaf_thickness = 0.2;
jaw_density = 2.7;     // of the moving clamp's jaws, in g/cm³

include <electronics.scad>

// Bought parts. A screw is drawn at its thread's mean diameter, so that its volume gives its weight.
screw_length = 40;
thread = 2.7;
screw_hole = 3.4;
nut = 2.4;
washer = 0.5;
spacer = 15;
screw_spacing = leaf_width + 4.3;
jaw = [10, screw_spacing + 8, 2];

// The moving clamp stands on x = 0 and the base's top is z = 0. Heights are those with straight leaves.
anchor_x = -leaf_length - jaw.x;
anchor_height = 10;
clamp_level = anchor_height + washer + nut;
jaw_pair = 2 * jaw.z + leaf_thickness;
clamp_height = 2 * jaw_pair + spacer;
leaf_levels = [for (lift = [0, jaw_pair + spacer]) clamp_level + lift + jaw.z];

arm = 2;
nest_level = clamp_level + screw_length - nut - washer - arm;
nest_floor = 1;
seat = nest_floor + 0.8;
rim = 1.2;
rim_height = seat + 4;
nest_radius = igloo_diameter / 2 + nest_clearance;
nest_x = -nest_radius - 9;
tab_end = 28;

// An estimate, to size the frame by. The tests hold it to the meshes' volumes.
// Of a leaf's free length, 13/35 swings with the clamp, and half hangs on it.
leaf_grams = 7.85 * 2 * leaf_length * leaf_width * leaf_thickness / 1000;
moving_grams = 13.85 + 0.00112 * pow(igloo_diameter, 2)
    + jaw_density * 4 * jaw.z * (jaw.x * jaw.y - PI * pow(screw_hole, 2) / 2) / 1000
    + leaf_grams * (13 / 35 + jaw.x / leaf_length);
stiffness = 2 * 200000 * leaf_width * pow(leaf_thickness / leaf_length, 3);  // N/mm
sag_per_gram = 0.00981 / stiffness;
sag = (moving_grams + leaf_grams * (1 / 2 - 13 / 35)) * sag_per_gram;
hertz = sqrt(1e6 * stiffness / moving_grams) / (2 * PI);

// The lower stop is set where this weight takes the nest, so an empty press gives 0.9 g with any leaves.
stop_grams = round(0.9 * moving_grams);
travel = sag + stop_grams * sag_per_gram;
lift = 2;
stop_x = 17;
tower = [16, jaw.y + 5, nest_level - travel - 6];
pin_level = clamp_level + jaw_pair + lift + thread / 2;
guard = 2.4;
guard_height = nest_level - travel - 2.5;
ears = [for (x = [anchor_x, stop_x], side = [-1, 1]) [x, side * (tower.y / 2 + guard + 5)]];

base = [160, 135, 36];
base_x = -38;
feet = [[35, -55], [35, 55], [-111, 0]];
foot = 10;             // the height of an M5 dome nut

module check_springboard() {
    check("igloo_diameter", igloo_diameter, 32, 65);
    check("porch_width", porch_width, 0, 24);
    check("nest_clearance", nest_clearance, 0.1, 0.6);
    check("leaf_length", leaf_length, 60, 90);
    check("leaf_width", leaf_width, 10, 13);
    check("leaf_thickness", leaf_thickness, 0.15, 0.25);
    check("jaw_density", jaw_density, 2.7, 8.5, "g/cm3");
    assert(hertz >= 8.3, "the nest would sag too far: lower leaf_length or raise leaf_thickness");
    assert(hertz <= 13, "the leaves are too stiff: raise leaf_length or lower leaf_thickness");
    assert(nest_x - nest_radius - rim >= anchor_x + jaw.x / 2,
           "the nest would reach the fixed clamp: raise leaf_length");
}

module at_screws(z = 0) {
    for (side = [-1, 1]) translate([0, side * screw_spacing / 2, z]) children();
}

module nest() {
    width = jaw.y + 2 * wall;
    difference() {
        union() {
            translate([nest_x, 0, 0]) cylinder(r = nest_radius + rim, h = rim_height);
            linear_extrude(arm) hull() {
                translate([nest_x, -width / 2]) square([4 - nest_x, width]);
                translate([tab_end - 1, -7]) square([1, 14]);
            }
            // These ribs and the rim make the nest far stiffer than the leaves.
            for (side = [-1, 1]) translate([(nest_x + 4) / 2, side * (width - wall) / 2, 0])
                block([4 - nest_x, wall, rim_height]);
        }
        translate([nest_x, 0, nest_floor]) {
            cylinder(r = nest_radius, h = rim_height);
            translate([0, 0, rim_height - nest_floor - 1.6])
                cylinder(r1 = nest_radius - 0.1, r2 = nest_radius + 0.8, h = 1.6 + overlap);
            if (porch_width > 0) translate([-nest_radius, 0, 0]) block([nest_radius, porch_width + 2, rim_height]);
        }
        at_screws(-1) cylinder(d = screw_hole, h = arm + 2, $fn = 12);
        // A screwdriver reaches the lower stop through the tab.
        translate([stop_x, 0, -1]) cylinder(d = 4, h = arm + 2, $fn = 12);
    }
    // On three pads an igloo cannot rock. They lie under its edge, and miss the sticker from 41 mm up.
    translate([nest_x, 0, 0]) for (angle = [0, 120, 240])
        rotate(angle) translate([nest_radius - 1.5, 0, 0]) block([4, 2, seat]);
}

module anchor() {
    translate([anchor_x, 0, 0]) difference() {
        block([20, tower.y + overlap, anchor_height]);
        at_screws(-1) cylinder(d = screw_hole, h = anchor_height + 2, $fn = 12);
    }
}

// Both stops cut their own threads.
module stop_tower() {
    translate([stop_x, 0, 0]) difference() {
        block(tower + [0, overlap, 0]);
        translate([0, 0, pin_level + 3]) cylinder(d = 2.8, h = tower.z, $fn = 12);
        translate([0, 0, pin_level]) teardrop(thread + 0.1, tower.x + 2);
    }
}

// The walls keep fingers from the leaves' edges, and catch the nest if somebody leans on the igloo.
module frame() {
    anchor();
    stop_tower();
    front = stop_x + tower.x / 2;
    for (side = [-1, 1]) translate([0, side * (tower.y + guard) / 2, 0]) rotate([90, 0, 0])
        linear_extrude(guard, center = true)
            polygon([[anchor_x - 10, 0], [front, 0], [front, tower.z], [0, tower.z], [-10, guard_height],
                     [anchor_x + 25, guard_height], [anchor_x + 8, anchor_height], [anchor_x - 10, anchor_height]]);
    linear_extrude(3) for (ear = ears) translate(ear) difference() {
        square(12, center = true);
        circle(d = 4, $fn = 12);
    }
}

module tube(outside, inside, height, sides = 16) {
    linear_extrude(height) difference() { circle(d = outside, $fn = sides); circle(d = inside, $fn = 16); }
}
module m3_nut() tube(6.35, thread + 0.05, nut, 6);
module m3_washer() tube(7, 3.2, washer);
// Its head is below z = 0.
module m3_screw(length) {
    rotate_extrude($fn = 16)
        polygon([[0, -2], [2.2, -2], [2.8, -1.2], [2.8, 0], [thread / 2, 0], [thread / 2, length], [0, length]]);
}
// Countersunk, 3.5 × 16, with its head's top on z = 0.
module wood_screw() {
    rotate_extrude($fn = 16) polygon([[0, 0], [0, -16], [1.3, -13], [1.3, -2], [3.5, 0]]);
}

module jaws() {
    for (level = leaf_levels, z = [level - jaw.z, level + leaf_thickness]) translate([0, 0, z])
        linear_extrude(jaw.z) difference() {
            square([jaw.x, jaw.y], center = true);
            at_screws() circle(d = screw_hole, $fn = 16);
        }
}

module spacers() at_screws(clamp_level + jaw_pair) tube(6, 3.2, spacer);

// The first nut closes the clamp. The other two hold the nest, which so carries none of the clamp's load.
module moving_screws() {
    at_screws(clamp_level) m3_screw(screw_length);
    for (z = [clamp_level + clamp_height, nest_level - washer - nut, nest_level + arm + washer]) at_screws(z) m3_nut();
    for (z = [nest_level - washer, nest_level + arm]) at_screws(z) m3_washer();
}

module fixed_screws() {
    at_screws(clamp_level + clamp_height) mirror([0, 0, 1]) m3_screw(screw_length);
    for (z = [clamp_level - nut, -washer - nut]) at_screws(z) m3_nut();
    for (z = [anchor_height, -washer]) at_screws(z) m3_washer();
}

// The upper stop is a screw that reaches between the spacers, over the lower pair of jaws.
module stops() {
    translate([stop_x, 0, nest_level - travel]) wood_screw();
    translate([stop_x + tower.x / 2, 0, pin_level]) rotate([0, -90, 0]) m3_screw(25);
}

// The holes take the fixed clamp's nuts, and a socket to tighten them.
module base_board() {
    translate([0, 0, -base.z]) linear_extrude(base.z) difference() {
        translate([base_x, 0]) square([base.x, base.y], center = true);
        translate([anchor_x, 0]) at_screws() circle(d = 10, $fn = 16);
    }
}

function springboard_layout() = [
    ["leaf", [leaf_length, leaf_width, leaf_thickness]], ["leaf_levels", leaf_levels], ["jaw", jaw],
    ["jaw_density", jaw_density], ["screw_spacing", screw_spacing], ["anchor", [anchor_x, 0, anchor_height]],
    ["nest", [nest_x, 0, nest_level]], ["seat", nest_level + seat], ["igloo", [igloo_diameter, porch_width]],
    ["stop", [stop_x, 0, nest_level - travel]], ["tab_end", tab_end], ["tower", tower], ["pin", pin_level],
    ["guard", guard_height], ["ears", ears], ["feet", feet], ["foot", foot], ["base", base], ["base_x", base_x],
    ["stop_grams", stop_grams], ["moving_grams", moving_grams], ["sag", sag],
];

check_springboard();
echo(layout = springboard_layout());
echo(str("Calculated: ", round(moving_grams), " g moving, ", round(10 * hertz) / 10, " Hz empty. Set the stop with ",
         stop_grams, " g."));
if (part == "nest") nest();
else if (part == "frame") frame();
// Not for printing: the tests weigh these, and move them past each other.
else if (part == "jaws") jaws();
else if (part == "spacers") spacers();
else if (part == "moving-screws") moving_screws();
else if (part == "stops") stops();
else if (part == "base-board") base_board();
else assert(false, "part must be nest or frame");
