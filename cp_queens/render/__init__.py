"""Pictures: for the terminal, as SVG and as charts."""
