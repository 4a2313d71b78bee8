// The boards and the cable, and their seats in the models. Millimetres.

board_length = 21;     // GY-521, along its row of holes
board_width = 16;
microphone_diameter = 14;  // the round INMP441 board
microphone_thickness = 1.6;  // without its chip
cable_diameter = 4;
clearance = 0.3;       // on each side of a board; raise it if your printer prints fat

wall = 1.6;
deck = 1.6;            // the thickness of a floor
overlap = 0.01;        // keeps faces from coinciding
$fn = 48;

pocket = [board_length, board_width] + 2 * [clearance, clearance];
pocket_depth = 1.6;
joint_room = 1.2;      // under a board, for its solder joints
board_level = deck + joint_room;
microphone_seat = microphone_diameter + 2 * clearance;
cable_way = cable_diameter + clearance;

module check(name, value, least, most, unit = "mm") {
    assert(is_num(value) && value >= least && value <= most,
           str(name, " is ", value, ", but must be ", least, " to ", most, " ", unit));
}

module check_electronics() {
    check("board_length", board_length, 18, 26);
    check("board_width", board_width, 14, 18);
    check("microphone_diameter", microphone_diameter, 12, 16);
    check("microphone_thickness", microphone_thickness, 0.8, 2);
    check("cable_diameter", cable_diameter, 3, 6);
    check("clearance", clearance, 0.1, 0.5);
}

// A box that is centred in x and y, and stands on z = 0.
module block(size) {
    translate([-size.x / 2, -size.y / 2, 0]) cube(size);
}

// Cut from a block: the board lies on a ridge, so its solder joints hang free whichever way it is turned.
module board_pocket() {
    translate([0, 0, board_level]) block([pocket.x, pocket.y, pocket_depth + overlap]);
    for (side = [-1, 1])
        translate([0, side * (pocket.y / 2 - 2), deck]) block([pocket.x, 4, joint_room + overlap]);
}

// A level hole along x, with a pointed roof that needs no support.
module teardrop(diameter, length) {
    rotate([90, 0, 90]) linear_extrude(length, center = true) hull() {
        circle(d = diameter, $fn = 24);
        rotate(45) square(diameter / 2);
    }
}
