"""Database, broker, file storage and mail: embedded by default, or the services named."""

import re
from email.utils import parseaddr
from typing import Any

import environ
from django.core.exceptions import ImproperlyConfigured
from whitenoise.compress import Compressor

from screening.config import data_folder, mail_url

env = environ.Env()
DATA_DIR = data_folder.path()

if env.str("DATABASE_URL", ""):
    DATABASES = {"default": env.db("DATABASE_URL")}
else:
    DATABASES = {
        "default": {"ENGINE": "django.db.backends.sqlite3", "NAME": DATA_DIR / "clinic.sqlite3"}
    }
DATABASES["default"] |= {"CONN_MAX_AGE": 600, "CONN_HEALTH_CHECKS": True}
if "sqlite" in DATABASES["default"]["ENGINE"]:
    # Without these, concurrent writers get "database is locked" instead of waiting their turn.
    DATABASES["default"]["OPTIONS"] = {
        "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL; PRAGMA secure_delete=ON",
        "transaction_mode": "IMMEDIATE",
        "timeout": 30,
    }
else:
    DATABASES["default"].setdefault("OPTIONS", {}).setdefault("connect_timeout", 5)
    DATABASES["default"]["OPTIONS"]["prepare_threshold"] = 2  # for `Compiled` queries alone
    if env.str("EARLYSCREEN_PROCESS", "") == "web":
        from psycopg_pool.base import AttemptWithBackoff

        # After a restart of PostgreSQL, the pool pauses for each dead connection that it finds,
        # twice as long each time. From its own start of a second, the request would time out.
        AttemptWithBackoff.INITIAL_DELAY = 0.01
        # Threads share a few connections, so that more of them never exhaust the server's.
        DATABASES["default"]["CONN_MAX_AGE"] = 0
        DATABASES["default"]["OPTIONS"]["pool"] = {
            "min_size": 1,
            "max_size": 8,
            "max_idle": 60,
            "timeout": 10,
            "reconnect_timeout": 2,
        }

REDIS_URL = env.str("REDIS_URL", "")
EMBEDDED_BROKER_FILE = DATA_DIR / "broker.sqlite3"

STORAGES: dict[str, dict[str, Any]] = {
    "default": {
        "BACKEND": "screening.operations.storage.Folder",
        "OPTIONS": {"location": DATA_DIR / "files"},
    },
    "staticfiles": {"BACKEND": "screening.config.static.Storage"},
}
# Compressing these would take most of the time of every start.
WHITENOISE_SKIP_COMPRESS_EXTENSIONS = [*Compressor.SKIP_COMPRESS_EXTENSIONS, "map", "mp3"]
if env.str("S3_BUCKET", ""):
    # Left to itself, boto3 would look for these in other files, and ask the network for them.
    for _name in ("S3_ENDPOINT", "S3_ACCESS_KEY", "S3_SECRET_KEY"):
        if not env.str(_name, ""):
            raise ImproperlyConfigured(f"S3_BUCKET is set, so {_name} must be set too.")
    STORAGES["default"] = {
        "BACKEND": "screening.operations.bucket.Bucket",
        "OPTIONS": {
            "bucket_name": env.str("S3_BUCKET"),
            "endpoint_url": env.str("S3_ENDPOINT"),
            "access_key": env.str("S3_ACCESS_KEY"),
            "secret_key": env.str("S3_SECRET_KEY"),
            "region_name": env.str("S3_REGION", "") or "us-east-1",
        },
    }

MAIL_IS_SET_UP = bool(env.str("EMAIL_URL", ""))
_mail = mail_url.parse(env.str("EMAIL_URL", "") or "dummymail://")
EMAIL_BACKEND = _mail["EMAIL_BACKEND"]
EMAIL_HOST = _mail.get("EMAIL_HOST")
EMAIL_PORT = _mail.get("EMAIL_PORT")
EMAIL_HOST_USER = _mail.get("EMAIL_HOST_USER")
EMAIL_HOST_PASSWORD = _mail.get("EMAIL_HOST_PASSWORD")
EMAIL_OPTIONS = _mail.get("EMAIL_OPTIONS", {})
EMAIL_USE_TLS = _mail.get("EMAIL_USE_TLS", False)
EMAIL_USE_SSL = _mail.get("EMAIL_USE_SSL", False)
# RFC 5321 gives a server ten minutes to acknowledge. Giving up sooner leaves a sent mail in doubt.
EMAIL_TIMEOUT = 600
DEFAULT_FROM_EMAIL = env.str("EMAIL_FROM", "") or "earlyscreen@localhost"
# Otherwise every mail would be refused, or taken for spam without a word.
if MAIL_IS_SET_UP and not re.fullmatch(r".+@.+\..+", parseaddr(DEFAULT_FROM_EMAIL)[1]):
    raise ImproperlyConfigured(
        "EMAIL_URL is set, so EMAIL_FROM must be an address that the mail server may send from, "
        "like screening@example.org."
    )
