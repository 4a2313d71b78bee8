// What the pictures share. Nothing here is for printing.

include <layout.scad>

$fn = 48;

plastic = "#f2a33c";
snow = "#eef4fa";

// A guess at the game's igloo: a dome, a porch and a slot for the thaler.
module stock_igloo(size) {
    height = size[1] / sqrt(1 - pow(size[2] / size[0], 2));
    color(snow) render() difference() {
        union() {
            scale([1, 1, 2 * height / size[0]]) sphere(d = size[0], $fn = 36);
            rotate([0, -90, 0]) cylinder(r = 8, h = size[0] / 2 + 4, $fn = 24);
        }
        translate([0, 0, -50]) cube(100, center = true);
        translate([0, 0, height]) cube([3, 16, 8], center = true);
    }
}

module board() {
    color("#1f5fbf") translate([0, 0, 0.8]) cube([21, 16, 1.6], center = true);
    color("#222") translate([0, 0, 2]) cube([4, 4, 1], center = true);
    color("gold") for (hole = [-3.5:3.5]) translate([2.54 * hole, 6.5, 0.1]) cylinder(d = 1.6, h = 1.6);
}
