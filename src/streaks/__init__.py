"""Is this streak surprising? Each command calls one function of this package.

>>> import streaks
>>> round(streaks.odds(games=1000, win=0.8, length=20).p_at_least, 4)
0.908
"""

import lazy_loader

# __init__.pyi lists the public names. Each is imported on first use, which keeps start-up quick.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
