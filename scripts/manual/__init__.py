"""Tools that keep the manual true. `make docs-renew` runs them."""
