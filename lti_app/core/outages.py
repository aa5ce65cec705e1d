"""Telling a failure of the database or the file store, which passes, from an error of ours."""

from sqlalchemy.exc import OperationalError
from sqlalchemy.exc import TimeoutError as PoolTimeout

# By name, since a site that keeps its files in a folder does not have them installed.
S3_LIBRARIES = ("aiobotocore", "aiohttp", "botocore")


def is_outage(error: BaseException) -> bool:
    library = type(error).__module__.partition(".")[0]
    return isinstance(error, OperationalError | PoolTimeout | OSError) or library in S3_LIBRARIES
