"""A real HttpFS server in front of a running cluster."""

from pathlib import Path

from harness import tls
from harness.cluster import Cluster
from harness.daemon import Daemon
from harness.profiles import LOOPBACK, PROXY_USER, QUICK_TO_CLOSE, USER, Settings
from harness.site_files import free_ports, write_file, write_settings


class HttpFs:
    """It runs as PROXY_USER, and so serves USER alone. On a secured cluster it has TLS."""

    def __init__(self, cluster: Cluster, directory: Path) -> None:
        self.daemon = Daemon(directory, next(free_ports()))
        secured = cluster.profile.kerberos
        self.origin = f"{'swebhdfs' if secured else 'webhdfs'}://{LOOPBACK}:{self.daemon.port}"
        self.certificate = tls.certificate_in(directory)
        conf = directory / "conf"
        write_settings(
            conf, {**cluster.settings, **QUICK_TO_CLOSE, "hadoop.tmp.dir": str(directory)}
        )
        (conf / "httpfs-signature.secret").write_text("only for tests")
        (conf / "webapps" / "static").mkdir(parents=True)
        site: Settings = {
            "httpfs.http.hostname": LOOPBACK,
            "httpfs.http.port": self.daemon.port,
            f"httpfs.proxyuser.{PROXY_USER}.hosts": "*",
            f"httpfs.proxyuser.{PROXY_USER}.users": USER,
        }
        if secured:
            write_file(conf / "ssl-server.xml", tls.server_settings(directory))
            site = {**site, **self._security(cluster)}
        write_file(conf / "httpfs-site.xml", site)
        places = {"home": directory, "config": conf, "log": directory, "temp": directory}
        flags = [f"-Dhttpfs.{name}.dir={path}" for name, path in places.items()]
        main_class = "org.apache.hadoop.fs.http.server.HttpFSServerWebServer"
        cluster.spawn_beside(self.daemon, main_class, *flags, user=PROXY_USER)
        self.daemon.wait_until_listening()

    def close(self) -> None:
        self.daemon.kill()

    @staticmethod
    def _security(cluster: Cluster) -> Settings:
        kdc = cluster.kdc
        return {
            "httpfs.ssl.enabled": True,
            "hadoop.http.authentication.type": "kerberos",
            "hadoop.http.authentication.kerberos.principal": "*",
            "hadoop.http.authentication.kerberos.keytab": str(kdc.service_keytab),
            "hadoop.http.authentication.kerberos.name.rules": "DEFAULT",
            "httpfs.hadoop.authentication.type": "kerberos",
            "httpfs.hadoop.authentication.kerberos.principal": kdc.principal(PROXY_USER),
            "httpfs.hadoop.authentication.kerberos.keytab": str(kdc.keytab(PROXY_USER)),
        }
