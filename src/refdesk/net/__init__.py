"""The only code that opens a connection: the client, its gates and the address guard."""
