"""From the table of commands to menus and rebindable keys."""
