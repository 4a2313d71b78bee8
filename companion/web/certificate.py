"""The certificate for HTTPS, without which browsers give no microphone to a phone that is the station."""

import contextlib
import datetime
import functools
import logging
import ssl
from pathlib import Path

from companion.sentence import Failure
from companion.storage.disk import move
from companion.table.keys import write_key
from companion.web.addresses import name_on_lan

_log = logging.getLogger(__name__)

_DAYS = 820  # Apple's devices refuse one that lasts more than 825


def self_signed_tls(kept_at: Path) -> ssl.SSLContext:
    """The certificate is made when the first phone connects, and is then kept."""

    @functools.cache
    def self_signed() -> ssl.SSLContext:
        with contextlib.suppress(Failure):  # If it is missing or damaged, a new one is made.
            return own_tls(kept_at)
        make_certificate(kept_at, name_on_lan())
        return own_tls(kept_at)

    def begin_handshake(connection: ssl.SSLSocket | ssl.SSLObject, *_: object) -> int | None:
        try:
            connection.context = self_signed()
        except (OSError, Failure) as error:
            _log.error("Cannot make a certificate for HTTPS: %s", error)
            return ssl.ALERT_DESCRIPTION_INTERNAL_ERROR
        return None

    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    context.sni_callback = begin_handshake
    return context


def make_certificate(path: Path, host_name: str) -> None:
    """Writes a new key and its certificate into one file, which only this user can read."""
    from cryptography import x509
    from cryptography.hazmat.primitives import hashes, serialization
    from cryptography.hazmat.primitives.asymmetric import ec
    from cryptography.x509.oid import ExtendedKeyUsageOID

    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.datetime.now(datetime.UTC)
    name = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, "Igloo Companion")])
    certificate = (
        x509.CertificateBuilder(name, name, key.public_key(), x509.random_serial_number())
        .not_valid_before(now - datetime.timedelta(days=1))
        .not_valid_after(now + datetime.timedelta(days=_DAYS))
        .add_extension(x509.SubjectAlternativeName([x509.DNSName(host_name.encode("idna").decode())]), False)
        .add_extension(x509.ExtendedKeyUsage([ExtendedKeyUsageOID.SERVER_AUTH]), False)
        .sign(key, hashes.SHA256())
    )
    pem = serialization.Encoding.PEM
    secret = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    write_key(path.with_suffix(".new"), (secret + certificate.public_bytes(pem)).decode())
    move(path.with_suffix(".new"), path)


def own_tls(certificate: Path, key: Path | None = None) -> ssl.SSLContext:
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    try:
        context.load_cert_chain(certificate, key, password="")
    except ssl.SSLError:
        raise Failure(
            f"{certificate} is no PEM certificate, or its key is missing, locked or another's. "
            "If the key has a file of its own, give that as --certificate-key."
        ) from None
    except OSError as error:
        raise Failure(f"Cannot read the certificate {certificate} or its key: {error.strerror}.") from None
    return context
