"""The tests' own servers in place of the stores that the manual's examples name."""

import json
import subprocess
from typing import Protocol
from urllib.parse import urlsplit

import pytest

from harness import azurite, kms, minio
from harness.command import Howdah
from harness.fake_tokens import FakeTokens
from harness.kms_front import KmsFront
from harness.places import HdfsPlace
from harness.s3_front import S3Front
from harness.site_files import write_settings
from harness.tls import make_certificate
from harness.web_gateway import PASSWORD, PREFIX, Gateway
from harness.web_places import web_address
from tools.workspace import tool


class Closable(Protocol):
    def close(self) -> None: ...


class StandIns:
    """Changes `text`, an example. `hosts` are the names in it that settings lead to loopback."""

    def __init__(self, text: str, hdfs: HdfsPlace, request: pytest.FixtureRequest) -> None:
        self.text = text
        self.hosts: set[str | None] = set()
        self._hdfs, self._request = hdfs, request
        self._howdah: Howdah = request.getfixturevalue("howdah")
        marks = {
            "abfss://": self._azure,
            "gs://": self._gcs,
            "fs.s3a.endpoint": self._s3_with_tls,
            "webhdfs://": self._webhdfs,
            "keytool": self._kms_with_tls,
        }
        for mark, stand_in in marks.items():
            if mark in text:
                stand_in()

    def _replace(self, old: str, new: object) -> None:
        assert old in self.text, f"the example no longer has {old}"
        self.text = self.text.replace(old, str(new))

    def _started[S: Closable](self, server: S) -> S:
        self._request.addfinalizer(server.close)
        return server

    def _azure(self) -> None:
        place = self._request.getfixturevalue("data_lake")
        place.put("2027/a.tmp")
        self._howdah.environment["LAKE_KEY"] = azurite.KEY
        self._replace("AccountName=lake;AccountKey=...", place.server.connection_string)
        self._replace("logs@lake", f"{place.bucket}@{azurite.ACCOUNT}")
        self.hosts |= {urlsplit(place.url()).hostname, azurite.ACCOUNT}

    def _gcs(self) -> None:
        place, tokens = self._request.getfixturevalue("gcs"), self._started(FakeTokens())
        place.server.tokens.add(tokens.token)
        place.put("logs/a")
        conf, key = self._howdah.cwd / "conf", self._howdah.cwd / "etl.json"
        write_settings(conf, {"fs.gs.storage.root.url": place.server.endpoint})
        self._howdah.environment["HADOOP_CONF_DIR"] = str(conf)
        login = {"client_id": "i", "client_secret": "s", "refresh_token": "r"}
        login |= {"type": "authorized_user", "token_uri": f"{tokens.endpoint}/token"}
        key.write_text(json.dumps(login))
        self._replace("~/etl.json", key)
        self._replace("/etc/howdah/etl.json", key)
        self._replace("gs://lake", f"gs://{place.bucket}")
        self.hosts.add(place.bucket)

    def _s3_with_tls(self) -> None:
        kept = self._howdah.environment["HADOOP_CONF_DIR"]
        place, certificate = self._request.getfixturevalue("s3"), make_certificate(self._howdah.cwd)
        place.write("sales/a.csv", "1\n")
        (secret := self._howdah.cwd / "lake.secret").write_text(minio.SECRET_KEY + "\n")
        self._howdah.environment |= {
            "HADOOP_CONF_DIR": kept,
            "LAKE_KEY": minio.ACCESS_KEY,
            "SSL_CERT_FILE": str(certificate),
        }
        front = self._started(S3Front(place.server, certificate))
        self._replace("https://minio.example.com", front.endpoint)
        self._replace("/etc/lake.secret", secret)
        self._replace("s3a://lake", f"s3a://{minio.BUCKET}")
        self._replace("lake:/sales", f"lake:{place.path('sales')}")

    def _webhdfs(self) -> None:
        cluster, certificate = self._hdfs.cluster, make_certificate(self._howdah.cwd)
        address, data = web_address(cluster), self._hdfs.path("data")
        httpfs = self._request.getfixturevalue("httpfs_of")(cluster)
        gateway = self._started(Gateway(address, certificate))
        self._howdah.environment |= {"KNOX_PASSWORD": PASSWORD, "SSL_CERT_FILE": str(certificate)}
        nameservice = f"-Ddfs.ha.namenodes.prod=a -Ddfs.namenode.http-address.prod.a={address}"
        self._replace("swebhdfs://prod/data", f"{nameservice} webhdfs://prod{data}")
        self._replace("webhdfs://nn1:9870/data", f"webhdfs://{address}{data}")
        self._replace("webhdfs://httpfs.example.com:14000/data", httpfs.origin + data)
        self._replace("swebhdfs://knox.example.com:8443", gateway.origin)
        self._replace("/gateway/default", PREFIX)
        self.hosts.add("prod")

    def _kms_with_tls(self) -> None:
        hdfs, certificate = self._hdfs, make_certificate(self._howdah.cwd)
        hdfs.mkdir("secure")
        hdfs.oracle.create_zone(hdfs.path("secure"), kms.KEY)
        hdfs.write("secure/orders/a.csv", "1\n")
        public = self._howdah.cwd / "public.pem"
        store = ["-keystore", str(self._howdah.cwd / "truststore.jks"), "-storetype", "jks"]
        store += ["-storepass", "only-for-tests", "-noprompt"]
        for command in (
            [tool("openssl"), "x509", "-in", str(certificate), "-out", str(public)],
            [tool("keytool"), "-importcert", "-file", str(public), *store],
        ):
            subprocess.run(command, check=True, capture_output=True)
        assert hdfs.cluster.kms
        front = self._started(KmsFront(hdfs.cluster.kms.port, certificate))
        self._replace("keytool", tool("keytool"))
        self._replace(
            "/secure/orders", " ".join([hdfs.path("secure/orders"), *kms.using(front.uri)])
        )
