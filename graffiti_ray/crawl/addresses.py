from graffiti_ray.net.addresses import Allowance, host_of

__all__ = ["Allowance", "host_of"]
