"""Real PostgreSQL servers, faults between them and the hosts, and what is measured on them."""
