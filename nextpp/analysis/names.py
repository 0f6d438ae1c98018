"""The models' names. Importing this does not load PyTorch."""

BASELINES = ("etas", "hawkes", "poisson")
RIVALS = ("RMTPP", "NHP", "THP", "SAHP", "AttNHP", "IFTPP", "ODETPP", "S2P2")


def title(name: str) -> str:
    """A model's name as it is printed."""
    return name.upper() if name in ("nextpp", "etas") else name.capitalize()
