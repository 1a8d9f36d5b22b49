mod layout;
mod results;

const GO_MOD: &str = "module example.com/shop\n\ngo 1.19\n";
