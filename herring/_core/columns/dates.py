"""Dates: as times, which are microseconds since 1970 in UTC and the nanoseconds left over; and as ids."""

from datetime import UTC, date, datetime, timedelta

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

# About 9,000 years either way. An ordered value holds every nanosecond up to here; see ordered.pxd.
_LIMIT = 2**58
_MICROSECOND = timedelta(microseconds=1)
_FINE_UNITS = "ns]", "ps]", "fs]", "as]"
_EPOCHS = {False: datetime(1970, 1, 1), True: datetime(1970, 1, 1, tzinfo=UTC)}


def split_date(given: "Any", name: str) -> tuple[int, int, bool | None]:
    """For a `date` or a `datetime64`. The third part is whether it is zoned, or None for either."""
    if not isinstance(given, date):
        return *_split_datetime64(given, name), None
    if not isinstance(given, datetime):
        given = datetime(given.year, given.month, given.day)
    is_zoned = given.utcoffset() is not None
    if not 1 <= given.year <= 9999:  # only a pandas Timestamp, whose base class then holds another year
        return *_split_datetime64(given.to_datetime64(), name), is_zoned
    microseconds = datetime.__sub__(given, _EPOCHS[is_zoned]) // _MICROSECOND
    return microseconds, getattr(given, "nanosecond", 0), is_zoned


def _split_datetime64(given: "Any", name: str) -> tuple[int, int]:
    item = given.item()
    if isinstance(item, date):
        return split_date(item, name)[:2]
    if given.dtype == "datetime64[ns]":
        return divmod(int(item), 1000)
    microseconds, nanoseconds, is_held = split_dates(given.reshape(1))
    if not is_held[0]:
        raise OverflowError(f"{name} is {given}: dates must be whole nanoseconds, within 9,000 years of 1970")
    return int(microseconds[0]), int(nanoseconds[0])


def split_dates(dates: "Any") -> "tuple[Any, Any, Any]":
    """For an array. The third part is true only where the first two hold a date exactly."""
    import numpy as np

    is_fine = dates.dtype.str.endswith(_FINE_UNITS)
    try:
        converted = dates.astype("datetime64[ns]" if is_fine else "datetime64[us]")
    except OverflowError:  # NumPy wraps around up to 2.4, and raises from 2.5 on
        return None, None, np.zeros(len(dates), bool)
    microseconds, nanoseconds = np.divmod(converted.view("int64"), 1000 if is_fine else 1)
    return microseconds, nanoseconds, (converted.astype(dates.dtype) == dates) & (abs(microseconds) < _LIMIT)


def join_dates(microseconds: "Any", nanoseconds: "Any") -> "Any":
    """For two arrays of 64-bit integers."""
    if nanoseconds.any():
        return (microseconds * 1000 + nanoseconds).view("datetime64[ns]")
    return microseconds.view("datetime64[us]")


def in_utc(given: "Any") -> "Any":
    """A `datetime64` as a zoned `datetime`, if one can hold it."""
    own = _own_value(given)
    return given if own is None else own.replace(tzinfo=UTC)


def _own_value(given: "Any") -> "Any":
    """For NumPy's date or duration, or None. `item` gives a bare integer for what Python cannot hold."""
    is_fine = given.dtype.str.endswith(_FINE_UNITS)
    if is_fine and (coarse := given.astype(f"{given.dtype.kind}8[us]")) == given:
        given = coarse
    return None if isinstance(given.item(), int) else given.item()


def date_ids(ticks: "Any", dtype: "Any", is_zoned: bool) -> "Any":
    """`date_id` of the dates or durations that those integers count, or None if Python cannot hold one."""
    dates = ticks.view(dtype)
    if dtype.str.endswith(_FINE_UNITS):
        dates, fine = dates.astype(f"{dtype.kind}8[us]"), dates
        if (dates != fine).any():
            return None
    if any(isinstance(dates[row].item(), int) for row in (ticks.argmin(), ticks.argmax())):
        return None
    if is_zoned:
        dates = dates.astype("M8[us]").view("m8[us]").astype(object) + _EPOCHS[True]
    return dates.tolist()


def date_id(given: "Any") -> "Any":
    """Python's own value, or None if it has none. Zoned ones go to UTC: in an hour that a zone repeats, two
    different ones would be equal, and neither equal to the same moment in another zone."""
    is_zoned = isinstance(given, datetime) and given.utcoffset() is not None
    if hasattr(given, "to_numpy"):
        given = given.to_numpy()
    if isinstance(given, date | timedelta):
        return given.astimezone(UTC) if isinstance(given, datetime) and is_zoned else given
    own = _own_value(given)
    return own.replace(tzinfo=UTC) if is_zoned and own is not None else own
