"""What keeps a test or a benchmark from a real cloud, and from a machine's metadata service."""

import os
from collections.abc import Mapping

#: With these, and no key or endpoint of the tester's own, the AWS SDK seeks no identity.
#: The Azure and Google modules ask a metadata service only when a setting names one.
NO_LOOK_UPS = {
    "AWS_EC2_METADATA_DISABLED": "true",
    "AWS_CONFIG_FILE": os.devnull,
    "AWS_SHARED_CREDENTIALS_FILE": os.devnull,
}
_CLOUD_PREFIXES = ("AWS_", "AZURE_", "GOOGLE_", "GCE_", "CLOUDSDK_", "RCLONE_", "IDENTITY_", "MSI_")


def isolated(variables: Mapping[str, str]) -> dict[str, str]:
    """`variables` without the tester's cloud accounts and proxies."""
    return NO_LOOK_UPS | {
        name: value
        for name, value in variables.items()
        if not name.startswith(_CLOUD_PREFIXES) and not name.lower().endswith("_proxy")
    }
