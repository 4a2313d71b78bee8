// The scenes of the cradle and the sensor igloo. Nothing here is for printing.

include <props.scad>
use <cradle.scad>
use <sensor_igloo.scad>

scene = "cradle";

module microphone() {
    color("#5b2a86") cylinder(d = 14, h = 1.6);
    color("gold") for (x = [-1:1], y = [-1, 1]) translate([2.54 * x, 3.8 * y, -0.1]) cylinder(d = 1.6, h = 1.8);
}

module cable(length) {
    color("#555") rotate([0, 90, 0]) cylinder(d = 4, h = length);
    color("#111") translate([5, 0, 0]) rotate([0, 90, 0]) cylinder(d = 6.4, h = 2.5, center = true);
    color("#111") translate([5, 0, 3.5]) cube([4, 4, 3], center = true);
}

module fitted_cradle(open) {
    layout = cradle_layout();
    color(plastic) render() cradle();
    color("#f7c57f")
        if (open) translate([8, 34, 0]) render() cover();
        else translate([0, 0, find(layout, "cover")]) rotate([180, 0, 0]) render() cover();
    translate(find(layout, "board")) board();
    translate(find(layout, "microphone") + [0.1, 0, open ? 7 : 0]) rotate([0, 90, 0]) microphone();
    translate(find(layout, "tie") - [5, 0, 0]) cable(32);
}

module open_sensor_igloo() {
    layout = sensor_igloo_layout();
    color(plastic) render() base();
    translate(find(layout, "board")) board();
    translate(find(layout, "microphone")) microphone();
    translate(find(layout, "cable") - [7, 0, 0]) cable(30);
    translate([-54, 0, 0]) {
        color("#f7c57f") bowl();
        color("#2aa5b8") for (n = [0:6]) rotate(137.5 * n) translate([5 * sqrt(n + 0.5), 0, 4.1]) sphere(d = 5);
    }
    color(snow) translate([-106, 0, 0]) lid();
}

module sensor_igloo_in_section() {
    layout = sensor_igloo_layout();
    module half() render() intersection() { children(); translate([-100, -50, -1]) cube(100); }
    color(plastic) half() base();
    color("#f7c57f") half() translate([0, 0, find(layout, "bowl")]) bowl();
    color(snow) half() translate([0, 0, find(layout, "lid")]) lid();
    translate(find(layout, "board")) board();
    translate(find(layout, "microphone")) microphone();
    color("#2aa5b8") for (y = [-12, -3, 3, 11]) translate([-3, y, find(layout, "lid") + 2.5]) sphere(d = 5);
}

deck = find(cradle_layout(), "deck");
if (scene == "cradle") { fitted_cradle(false); translate([0, 0, deck]) stock_igloo(igloo_size()); }
if (scene == "cradle-open") fitted_cradle(true);
if (scene == "sensor-igloo") open_sensor_igloo();
if (scene == "sensor-igloo-section") sensor_igloo_in_section();
