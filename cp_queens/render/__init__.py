"""How problems and results are shown: in a terminal, as SVG, as charts and as web pages."""
