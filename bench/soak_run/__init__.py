"""The soak: load, routers, the store and the dashboard, while workers are killed and restarted."""
