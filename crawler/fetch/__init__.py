"""The crawler: a driver that leases hosts to workers, and the visit that a worker pays to each site."""
