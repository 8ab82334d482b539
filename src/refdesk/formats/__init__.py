"""Citations as text: reading, editing and rendering them."""
