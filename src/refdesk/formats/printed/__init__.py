"""Reading a citation as it is printed in a reference list."""
