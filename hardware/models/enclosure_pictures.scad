// The scenes of the whole box, from the files in stl/. Nothing here is for printing.

include <props.scad>
use <enclosure.scad>
use <springboard_pictures.scad>

scene = "box";

layout = enclosure_layout();
function place(name) = find(layout, name);

ice = "#9cc4e4";
colours = ["#d33", "#2a5", "#84c", "#333", "#fd3", "#f82", "#fff"];

module pi() {
    color("#1d7a46") cube([85, 56, 1.4]);
    color("#c3cad2") translate([0, 0, 1.4]) {
        for (y = [9, 27]) translate([70, y - 6.6, 0]) cube([17.5, 13.2, 16]);
        translate([66, 37.75, 0]) cube([21.5, 16, 13.5]);
        translate([6.7, -1.3, 0]) cube([9, 7.4, 3.2]);
        translate([22, 25, 0]) cube([15, 15, 2.4]);
    }
    color("#222") translate([7.1, 50, 1.4]) cube([50.8, 5, 8.5]);
}

// With its underside on z = 0.
module full_panel() {
    top = place("panel");
    color(snow) translate([0, place("case").y, top]) rotate([180, 0, 0]) import("../stl/panel.stl", convexity = 6);
    for (n = [0:6]) color(colours[n]) translate(place("buttons")[n]) {
        translate([0, 0, -20]) cylinder(d = 23.8, h = 20 + top);
        translate([0, 0, top]) { cylinder(d = 27, h = 3); cylinder(d = 20, h = 6); }
        for (side = [-1, 1]) translate([side * 3, 0, -24]) cube([0.6, 2.8, 8], center = true);
    }
    color("#c22") translate(place("pad")) translate([0, 0, -0.8]) cube([42.7, 40.4, 1.6], center = true);
    color("#222") translate(place("buzzer")) mirror([0, 0, 1]) cylinder(d = 12.2, h = 6.5);
    color("#3d7bff") translate(place("light")) hull() for (z = [0, 5]) translate([0, 0, z]) sphere(d = 5);
}

module case_and_bay() {
    color(ice) import("../stl/case.stl", convexity = 6);
    color(ice) translate([place("case").x, 0, 0]) import("../stl/bay.stl", convexity = 6);
    translate(place("pi")) rotate(180) pi();
}

case_and_bay();
if (scene == "box") {
    translate([0, 0, place("case").z]) full_panel();
    translate(place("springboard")) rotate(-90) whole_springboard();
}
if (scene == "box-open") translate([-15, 0, place("panel")]) rotate([0, 180, 0]) full_panel();
