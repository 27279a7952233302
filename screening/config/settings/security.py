"""The site's address, sign-in, cookies, headers and logs."""

import os
from ipaddress import ip_network
from urllib.parse import urlsplit

from screening.config import data_folder

SECRET_KEY = data_folder.secret()

# Links in mail and on posters are built from this, never from a request's Host header.
SITE_URL = (
    os.environ.get("EARLYSCREEN_URL") or data_folder.last_site_url() or "http://127.0.0.1:8000"
).rstrip("/")
ALLOWED_HOSTS = [urlsplit(SITE_URL).hostname, "localhost", "127.0.0.1", "[::1]"]
CSRF_TRUSTED_ORIGINS = [SITE_URL]
CSRF_FAILURE_VIEW = "screening.children.visits.csrf_failure"
SENT_ALREADY_VIEW = "screening.children.visits.sent_already"

HTTPS = SITE_URL.startswith("https://")
SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = SECURE_SSL_REDIRECT = HTTPS
CSRF_COOKIE_HTTPONLY = SESSION_EXPIRE_AT_BROWSER_CLOSE = True
SESSION_COOKIE_AGE = 12 * 3600
SESSION_ENGINE = "screening.clinics.session_store"
if HTTPS:
    # Browsers let no other subdomain, and no plain HTTP page, set a cookie of such a name.
    SESSION_COOKIE_NAME, CSRF_COOKIE_NAME = "__Host-sessionid", "__Host-csrftoken"
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    SECURE_HSTS_SECONDS = 365 * 24 * 3600
    SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = True

# Only these may say, in X-Forwarded-For, who the client is. Name a proxy on another host here.
_proxies = os.environ.get("EARLYSCREEN_TRUSTED_PROXIES") or "127.0.0.0/8,::1"
TRUSTED_PROXIES = [ip_network(network.strip(), strict=False) for network in _proxies.split(",")]

# Holds allauth's rate limits and spent codes, which every process must share.
CACHES = {
    "default": {
        "BACKEND": "django.core.cache.backends.db.DatabaseCache",
        "LOCATION": "clinics_cacheentry",
        "KEY_FUNCTION": "screening.clinics.limits.digest",
        # A full cache forgets entries, which would let a flood lift a limit.
        "OPTIONS": {"MAX_ENTRIES": 10**9},
    }
}

# A parent's token is in the path. "no-referrer" would also blank the Origin that CSRF checks.
SECURE_REFERRER_POLICY = "strict-origin"

MIDDLEWARE = [
    "screening.config.middleware.health_check",
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "screening.config.middleware.private_headers",
    "screening.config.refusals.bodies_left_unread",
    "screening.clinics.repeats.once",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "allauth.account.middleware.AccountMiddleware",
    "screening.config.middleware.whole_page_redirects",
    "screening.config.middleware.RefuseUnstorableInput",
    "screening.config.middleware.ErrorsInBrowserLanguage",
    "screening.records.overtaken.StartAgain",
]

AUTH_USER_MODEL = "clinics.User"
AUTHENTICATION_BACKENDS = ["allauth.account.auth_backends.AuthenticationBackend"]
AUTH_PASSWORD_VALIDATORS = [{"NAME": "screening.clinics.password_rules.LongAndNotObvious"}]
LOGIN_URL = "account_login"
LOGIN_REDIRECT_URL = "home"
REQUIRE_SECOND_FACTOR = True

ACCOUNT_ADAPTER = "screening.clinics.accounts.AccountAdapter"
ACCOUNT_LOGIN_METHODS = {"email"}
ACCOUNT_SIGNUP_FIELDS = ["email*", "password1*"]
ACCOUNT_USER_MODEL_USERNAME_FIELD = None
ACCOUNT_EMAIL_VERIFICATION = "none"
ACCOUNT_SESSION_REMEMBER = False
ACCOUNT_LOGOUT_REDIRECT_URL = "account_login"
ACCOUNT_REAUTHENTICATION_METHODS = ["password"]
ACCOUNT_FORMS = {
    "login": "screening.clinics.forms.sign_in.SignInForm",
    "reauthenticate": "screening.clinics.forms.sign_in.ConfirmPasswordForm",
    "change_password": "screening.clinics.forms.sign_in.ChangePasswordForm",
}
# A whole clinic shares one address, so the tight limit is on the account ("key").
ACCOUNT_RATE_LIMITS = {"login": "600/m/ip", "login_failed": "120/m/ip,10/10m/key"}

MFA_ADAPTER = "screening.clinics.accounts.SecondFactorAdapter"
MFA_FORMS = {
    "authenticate": "screening.clinics.forms.sign_in.CodeForm",
    "activate_totp": "screening.clinics.forms.sign_in.FirstCodeForm",
}
MFA_SUPPORTED_TYPES = ["totp", "recovery_codes"]
MFA_TOTP_ISSUER = "Earlyscreen"
MFA_TOTP_TOLERANCE = 1  # A code still counts if it changed while it was being typed.

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"private": {"()": "screening.config.logs.PrivateFormatter"}},
    "handlers": {"console": {"class": "logging.StreamHandler", "formatter": "private"}},
    "root": {"handlers": ["console"], "level": "WARNING"},
    # Each of these would otherwise print through a handler of its own.
    "loggers": {
        name: {"handlers": ["console"], "level": "WARNING", "propagate": False}
        for name in ("django.server", "gunicorn.error", "celery.task", "multiprocessing")
    }
    # It warns whenever a request waits a moment for a thread, as at every start.
    | {"waitress.queue": {"level": "ERROR"}},
}
