// The scenes of the springboard. Nothing here is for printing.

include <props.scad>
use <springboard.scad>

scene = "springboard";

layout = springboard_layout();
function at(name) = find(layout, name);

aluminium = "#c3cad2";
steel = "#66707b";
wood = "#e3c08a";
ink = "#1c2530";

module leaves(sag) {
    leaf = at("leaf");
    jaw = at("jaw").x;
    line = [[at("anchor").x - jaw / 2, 0],
            for (s = [0:0.05:1.001]) [(s - 1) * leaf.x - jaw / 2, -sag * s * s * (3 - 2 * s)],
            [jaw / 2, -sag]];
    // Drawn thicker than they are, to be seen.
    color("#b8322a") for (level = at("leaf_levels")) translate([0, 0, level]) rotate([90, 0, 0])
        linear_extrude(leaf.y, center = true)
            polygon([for (p = line) p - [0, 0.15], for (n = [len(line) - 1:-1:0]) line[n] + [0, 0.35]]);
}

module clamp() color(aluminium) { jaws(); spacers(); }

// Everything but the frame and the nest, at rest.
module metalwork(sag) {
    leaves(sag);
    translate([at("anchor").x, 0, 0]) { clamp(); color(steel) fixed_screws(); }
    color(steel) stops();
    translate([0, 0, -sag]) {
        clamp();
        color(steel) moving_screws();
        translate(at("nest")) rotate([180, 0, 0]) board();
    }
}

module printed_nest(sag) color("#f7c57f") translate([0, 0, at("nest").z - sag]) render() nest();

module seated_igloo(sag) translate([at("nest").x, 0, at("seat") - sag]) stock_igloo([at("igloo")[0], 12, 37]);

module base_with_feet() {
    color("#d9c3a0") base_board();
    color(steel) for (foot = at("feet")) translate([foot.x, foot.y, -at("base").z]) mirror([0, 0, 1]) {
        cylinder(d = 9, h = 4, $fn = 6);
        hull() for (z = [3, at("foot") - 3.75]) translate([0, 0, z]) sphere(d = 7.5);
    }
}

// A slack loop, from the stripboard to the case's notch.
function cable(t) = 3 * t * pow(1 - t, 2) * [-85, -10, 0] + 3 * t * t * (1 - t) * [-20, 5, 10] + pow(t, 3) * [-20, 35, 0];

module wires(sag) {
    from = at("nest") + [0, at("igloo")[0] / 2, -sag];
    to = [from.x - 30, 42, 2];
    function along(t) = from + (to - from) * t * t * (3 - 2 * t) + sin(180 * t) * [14, 14, 0];
    color("#a85a00") for (x = [-3:2:3], t = [0:0.05:0.951]) hull() for (end = [t, t + 0.05])
        translate(along(end) + [x, 0, 0]) sphere(0.25, $fn = 6);
    color("#1d7a46") translate(to - [8, 5, 2]) cube([16, 10, 2]);
    color("#555") for (t = [0:0.05:0.951]) hull() for (end = [t, t + 0.05])
        translate(to + [-6, 0, 0] + cable(end)) sphere(2, $fn = 12);
}

// For the view from the side: words at one place, with a line to another.
module label(words, where, target, align = "center") {
    color(ink) translate([0, -70, 0]) rotate([90, 0, 0]) linear_extrude(0.1) {
        translate(where) text(words, size = 2.6, halign = align, valign = "center");
        start = where + (align == "left" ? [-1, 0] : [0, target.y > where.y ? 2.5 : -2.5]);
        hull() for (end = [start, target]) translate(end) circle(0.1, $fn = 6);
    }
}

module side_view(sag) {
    module far_half() render() intersection() { children(); translate([-115, 0, -8]) cube([150, 100, 100]); }
    color(plastic) far_half() { anchor(); stop_tower(); }
    color("#d9c3a0") far_half() base_board();
    metalwork(sag);
    printed_nest(sag);
    seated_igloo(sag);
    level = at("nest").z - sag;
    anchor = at("anchor");
    label("Fixed clamp", [anchor.x, 52], [anchor.x, 39]);
    label("Anchor", [anchor.x - 18, 20], [anchor.x - 8, 8]);
    label("Nest", [-68, 62], [-51, level + 1]);
    label("Leaves", [-62, 24], [-52, at("leaf_levels")[0] - sag * 0.4]);
    label("Leaves", [-62, 24], [-52, at("leaf_levels")[1] - sag * 0.4]);
    label("GY-521", [-28, 24], [at("nest").x, level - 2]);
    label("Moving clamp", [-21, 3.5], [-5, at("leaf_levels")[0] - sag - 1]);
    label("Press here", [22, 64], [22, level + 2]);
    label("Lower stop", [32, at("stop").z], [21, at("stop").z], "left");
    label("Upper stop", [32, at("pin")], [27, at("pin")], "left");
    label("Tower", [32, 8], [24, 8], "left");
}

module wooden_parts(sag) {
    tower = at("tower");
    module standing(size) translate([-size.x / 2, -size.y / 2, 0]) cube(size);
    color("#b98a4a") {
        translate([at("anchor").x, 0, 0]) standing([20, tower.y, at("anchor").z]);
        translate([at("stop").x, 0, 0]) standing(tower);
        for (side = [-1, 1]) translate([at("nest").x, side * 20, 0]) standing([20, 10, at("guard")]);
    }
    translate([0, 0, at("nest").z - sag]) {
        color(wood) linear_extrude(2) difference() {
            hull() {
                translate([at("nest").x, 0]) circle(d = at("igloo")[0] + 6);
                translate([at("tab_end") - 1, -7]) square([1, 14]);
            }
            translate([at("stop").x, 0]) circle(d = 4);
        }
        color("#8a6428") translate([at("nest").x, 0, 2]) for (angle = [0, 120, 240]) rotate(angle) {
            translate([at("igloo")[0] / 2 - 2, 0, 0]) standing([4, 2, 2]);
            translate([at("igloo")[0] / 2 + 1.3, 0, 0]) standing([2, 2, 6]);
        }
    }
}

module whole_springboard() {
    sag = at("sag");
    base_with_feet();
    color(plastic) render() frame();
    color(steel) for (ear = at("ears")) translate([ear.x, ear.y, 3.5]) wood_screw();
    metalwork(sag);
    printed_nest(sag);
    seated_igloo(sag);
    mirror([0, 1, 0]) wires(sag);
}

sag = at("sag");
if (scene == "springboard") whole_springboard();
if (scene == "springboard-side") side_view(sag);
if (scene == "springboard-wood") { base_with_feet(); wooden_parts(sag); metalwork(sag); }
