// A model's layout is a list of [name, value], for the other models, the pictures and the tests.

function find(layout, name) = layout[search([name], layout)[0]][1];
