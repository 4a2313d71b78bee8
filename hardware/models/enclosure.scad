// The enclosure: a case for the Pi, a panel that closes it, and a bay for the springboard. Millimetres.
// The springboard's feet pass through the bay's floor and stand on the table, so the box never bears on it in play.
// Lift the box, and that floor picks the springboard up.

part = "case"; // [case, panel, bay]

button_hole = 24.3;
buzzer_diameter = 12.2;
pad_length = 42.7;     // the PN532 V3
pad_width = 40.4;

include <electronics.scad>
include <layout.scad>
use <springboard.scad>

// The case's front left corner is the origin, and the bay is on its right.
shell = 2;
air = 5;               // round the springboard's base
bumper = 2;            // the rubber feet
base = find(springboard_layout(), "base");
case = [150, base.x + 2 * (air + shell), 48];
bay = [base.y + 2 * (air + shell), case.y, 36];
ledge = 22;
panel = 2.4;

// The springboard's origin, once it is turned to point its tab at the front.
springboard_at = [case.x + bay.x / 2, case.y / 2 + find(springboard_layout(), "base_x"),
                  find(springboard_layout(), "foot") + base.z - bumper];

// The corner of the Pi's underside by its power socket. It is turned half round: USB on the left, power at the back.
pi_at = [88, case.y - 11, shell + 4];
pi_holes = [for (x = [3.5, 61.5], y = [3.5, 52.5]) [pi_at.x - x, pi_at.y - y]];
power_at = [pi_at.x - 11.2, case.y, pi_at.z + 3];
ports = [pi_at.y - 56, pi_at.y];
ports_top = pi_at.z + 19;

// Six colours, then confirm.
buttons = [for (y = [82, 52, 22], x = [24, 54]) [x, y], [118, 22]];
pad_at = [118, 87];
pad = [pad_length, pad_width] + 2 * [clearance, clearance];
pad_skin = 1.2;
light_at = [103, 146];
buzzer_at = [131, 146];

post = 9;
panel_screws = [for (x = [post / 2, case.x - post / 2], y = [post / 2, case.y - post / 2]) [x, y]];
bay_screws = [for (y = [25, case.y - 25]) [case.x, y, 22]];

// The cables lie in notches under the panel, so their plugs need no holes.
cable_level = case.z - cable_way / 2;
springboard_cable = [case.x, 135, cable_level];
cradle_cable = [115, case.y, cable_level];
ribbon_at = [pi_at.x - 46.5, case.y, case.z - 1];

module check_enclosure() {
    check("button_hole", button_hole, 12, 25);
    check("buzzer_diameter", buzzer_diameter, 9, 23);
    check("pad_length", pad_length, 38, 46);
    check("pad_width", pad_width, 38, 46);
}

module at(places) for (place = places) translate(place) children();

module outline(size) offset(2, $fn = 16) offset(-2) square([size.x, size.y]);

module tray(size) {
    difference() {
        linear_extrude(size.z) outline(size);
        translate([shell, shell, shell]) cube(size - 2 * [shell, shell, 0]);
    }
}

// A hole through a wall that runs along x, with a pointed roof that needs no support.
module window(width, height) {
    rotate([90, 0, 0]) linear_extrude(3 * shell, center = true)
        polygon([[-width / 2, 0], [width / 2, 0], [width / 2, height], [0, height + width / 2], [-width / 2, height]]);
}

// A notch in a wall that runs along x, and below it two slots for a cable tie.
module cable_notch() {
    translate([0, 0, -cable_way / 2]) block([cable_way, 3 * shell, cable_way + 1]);
    for (side = [-1, 1]) translate([side * 4, 0, -9]) window(2, 3.5);
}

module case() {
    difference() {
        union() {
            tray(case);
            linear_extrude(case.z) at(panel_screws) square(post - 2, center = true);
            linear_extrude(pi_at.z) at(pi_holes) circle(d = 6, $fn = 12);
        }
        // The screws cut their own threads.
        translate([0, 0, case.z - 12]) linear_extrude(13) at(panel_screws) circle(d = 2.7, $fn = 12);
        translate([0, 0, 0.6]) linear_extrude(pi_at.z) at(pi_holes) circle(d = 2.2, $fn = 12);
        at(bay_screws) teardrop(3.4, 3 * shell);

        translate([-1, ports[0], pi_at.z]) cube([shell + 2, ports[1] - ports[0], case.z]);
        translate(power_at - [0, 1, 4.5]) window(14, 9);
        translate(springboard_cable - [1, 0, 0]) rotate(90) cable_notch();
        translate(cradle_cable - [0, 1, 0]) cable_notch();
        translate(ribbon_at - [0, 0, 0.5]) block([18, 3 * shell, 2]);

        // Air comes in under the Pi, and leaves at the back.
        for (x = [34:7:76]) translate([x, pi_at.y - 28, -1]) block([3, 36, shell + 2]);
        for (x = [20:7:97]) translate([x, case.y - 1, 27]) window(3, 12);
    }
}

// In its place on the case, with its underside on z = 0.
module fitted_panel() {
    rib = 6;
    difference() {
        union() {
            linear_extrude(panel) outline(case);
            mirror([0, 0, 1]) translate([0, 0, -overlap]) {
                // This tongue closes the wall above the Pi's sockets.
                translate([0, ports[0] + clearance, 0])
                    cube([shell, ports[1] - ports[0] - 2 * clearance, case.z - ports_top]);
                translate([78, shell + 1, 0]) cube([shell, case.y - 2 * shell - 2, rib]);
                translate([shell + 1, 100, 0]) cube([78 - shell, shell, rib]);
                linear_extrude(3) {
                    translate(pad_at) difference() { square(pad + [3, 3], center = true); square(pad, center = true); }
                    translate(buzzer_at) difference() {
                        circle(d = buzzer_diameter + 2 * clearance + 3, $fn = 24);
                        circle(d = buzzer_diameter + 2 * clearance, $fn = 24);
                    }
                }
            }
        }
        translate([0, 0, -1]) linear_extrude(panel + 2) {
            at(buttons) circle(d = button_hole);
            at(panel_screws) circle(d = 3.4, $fn = 12);
            translate(light_at) circle(d = 5.3, $fn = 16);
            translate(buzzer_at) circle(d = 3, $fn = 12);
        }
        // The pad lies on its edges, over a hollow for its solder joints. A groove on top shows where to tap.
        translate([pad_at.x, pad_at.y, -1]) block([pad.x - 4, pad.y - 4, 1 + panel - pad_skin]);
        translate([pad_at.x, pad_at.y, panel]) rotate_extrude($fn = 36) polygon([[27, 0.2], [28, -0.8], [29, 0.2]]);
    }
}

// As printed: face down.
module panel() translate([0, case.y, panel]) rotate([180, 0, 0]) fitted_panel();

module bay() {
    difference() {
        tray(bay);
        translate([0, 0, -1]) linear_extrude(shell + 1 + overlap) {
            translate([ledge, ledge]) square([bay.x, bay.y] - 2 * [ledge, ledge]);
            translate([bay.x / 2, springboard_at.y]) rotate(-90) at(find(springboard_layout(), "feet"))
                square(20, center = true);
        }
        translate([-case.x, 0, 0]) at(bay_screws) teardrop(3.4, 3 * shell);
    }
}

function enclosure_layout() = [
    ["case", case], ["bay", bay], ["panel", panel], ["bumper", bumper], ["springboard", springboard_at], ["pi", pi_at],
    ["buttons", buttons], ["pad", pad_at], ["light", light_at], ["buzzer", buzzer_at],
    ["panel_screws", panel_screws], ["bay_screws", bay_screws], ["springboard_cable", springboard_cable],
    ["cradle_cable", cradle_cable], ["ribbon", ribbon_at],
];

check_electronics();
check_enclosure();
echo(layout = enclosure_layout());
if (part == "case") case();
else if (part == "panel") panel();
else if (part == "bay") bay();
else assert(false, "part must be case, panel or bay");
