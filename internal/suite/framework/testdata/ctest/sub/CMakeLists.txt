case(below)
