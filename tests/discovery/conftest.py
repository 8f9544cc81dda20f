from notes_site import own_site, running_service, service, site

__all__ = ["own_site", "running_service", "service", "site"]
