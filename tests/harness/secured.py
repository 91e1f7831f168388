"""The settings that Kerberos adds to a profile. The profile's own settings win over them."""

from pathlib import Path

from harness import profiles
from harness.kdc import HOST
from harness.profiles import Profile, Settings


def realm(profile: Profile) -> str:
    """Each profile has its own, so that a client can know several: KRB5_CONFIG is a list."""
    return f"{profile.name.upper()}.TEST"


def client_settings(profile: Profile) -> Settings:
    """What a production cluster hands to its clients, paths of the servers' keytabs included."""
    name = realm(profile)
    rules = (
        f"RULE:[2:$1@$0]([nd]n@{name})s/.*/{profiles.SUPERUSER}/",
        # So a test can add a principal of its own, such as etl-brief, and keep USER's rights.
        f"RULE:[1:$1@$0]({profiles.USER}-.*@{name})s/-.*//",
        f"RULE:[1:$1@$0]([A-Z]+@{name})s/@.*///L",
        f"RULE:[1:$1@$0]([a-z]+@{name})s/@.*//",
        "DEFAULT",
    )
    return {
        "hadoop.security.authentication": "kerberos",
        "hadoop.security.authorization": True,
        "hadoop.security.auth_to_local": "".join(f"\n      {rule}" for rule in rules) + "\n    ",
        "dfs.block.access.token.enable": True,
        "dfs.namenode.kerberos.principal": f"nn/_HOST@{name}",
        "dfs.namenode.keytab.file": "/etc/security/keytabs/nn.service.keytab",
        "dfs.datanode.kerberos.principal": f"dn/_HOST@{name}",
        "dfs.datanode.keytab.file": "/etc/security/keytabs/dn.service.keytab",
        "dfs.web.authentication.kerberos.principal": f"HTTP/_HOST@{name}",
        "dfs.namenode.kerberos.internal.spnego.principal": f"HTTP/_HOST@{name}",
    }


def daemon_settings(profile: Profile, directory: Path) -> Settings:
    keytab = str(directory / "kdc" / "services.keytab")
    return {
        "dfs.namenode.keytab.file": keytab,
        "dfs.datanode.keytab.file": keytab,
        "dfs.datanode.kerberos.principal": f"dn/{HOST}@{realm(profile)}",
        "dfs.web.authentication.kerberos.keytab": keytab,
        "hadoop.http.authentication.type": "kerberos",
        "hadoop.http.authentication.kerberos.principal": "*",
        "hadoop.http.authentication.kerberos.keytab": keytab,
        # Spares the DataNodes' web servers their certificates. Data transfer keeps its SASL.
        "ignore.secure.ports.for.testing": True,
    }
