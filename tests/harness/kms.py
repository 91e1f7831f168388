"""The settings of a profile's KMS, and the key that its encryption zones use."""

from pathlib import Path

from harness import profiles
from harness.profiles import LOOPBACK, Profile, Settings

#: USER and the superuser may decrypt with it, and no one else.
KEY = "zone-key"


def provider(port: int) -> str:
    return f"kms://http@{LOOPBACK}:{port}/kms"


def site(profile: Profile, home: Path, port: int, name_rules: object) -> Settings:
    """The content of kms-site.xml."""
    settings: Settings = {
        "hadoop.kms.http.host": LOOPBACK,
        "hadoop.kms.http.port": port,
        "hadoop.kms.key.provider.uri": f"jceks://file@{home}/keys.jceks",
        f"hadoop.kms.proxyuser.{profiles.PROXY_USER}.hosts": "*",
        f"hadoop.kms.proxyuser.{profiles.PROXY_USER}.users": profiles.USER,
    }
    if not profile.kerberos:
        return settings
    return {
        **settings,
        "hadoop.kms.authentication.type": "kerberos",
        "hadoop.kms.authentication.kerberos.keytab": str(home.parent / "kdc" / "services.keytab"),
        "hadoop.kms.authentication.kerberos.principal": "*",
        "hadoop.kms.authentication.kerberos.name.rules": str(name_rules),
    }


#: The content of kms-acls.xml.
ACLS: Settings = {
    **{f"default.key.acl.{action}": "*" for action in ("MANAGEMENT", "GENERATE_EEK", "READ")},
    "default.key.acl.DECRYPT_EEK": f"{profiles.USER},{profiles.SUPERUSER}",
}


def using(uri: str) -> list[str]:
    """The flags that make a client use this key provider, whatever the NameNode says."""
    ignore = "-Ddfs.client.ignore.namenode.default.kms.uri=true"
    return [ignore, f"-Dhadoop.security.key.provider.path={uri}"]
