def heat(target):
    return min(target, 1300)


def test_heats():
    """FR-1"""
    assert heat(900) == 900


def test_stops():
    """FR-2: this one passes, and proves nothing."""
    heat(2000)
