"""Fetching, keeping, saving and viewing a paper's text. `refdesk.fulltext` is the function that saves one."""
