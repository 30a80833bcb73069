"""Telling CORD from a team's own data, so that its authors get their credit."""

from collections.abc import Iterable
from dataclasses import replace

from cord_pipeline.model.versions import Provenance

_HUB_NAMES = ("hf:naver-clova-ix/cord-v1", "hf:naver-clova-ix/cord-v2")
# How the `labels_hash` of each receipt in CORD-v2's test split begins, to know a local copy by.
_TEST_SPLIT = """
    6341aa996e d65062bed8 6bccd987d9 73ab4d26c1 b611137e8c acd062b2b6 0867445871 2bdf5b15ee
    e0a5b422b1 d975d5d405 636a32a971 b137f26dbf 6589a82360 fa70c41b07 54f5c4cf90 18ddc39646
    cd5b112c46 34791c30a3 cb70326faf 2cee5bb6bf 362c16fba1 412f1db3f2 a20c2c7cd5 2d6553c0c8
    a2ce511219 9262c9f3c4 be40100f68 e08ef3f197 4b74abf409 6eaab4ea26 a05bf055fd 0c45c05315
    6f8f4f76c0 73ca7a8efd 704a450fc9 cceaef0402 bcb1f9a3ba e3bc55c2be e451cf0ae7 9efbd0d397
    cf3ba53361 0187f2c009 955a795975 6e0c1d58b0 f7e1a8d293 d80315c104 8e979c0ff8 aefa7f439b
    87e6a34f50 75055102ae 79d38cbe81 78d8194944 db7633addc 2af68dd263 2a93d8ca55 2c78008cb5
    0de4b46032 43ef53a214 a147d5ee2d e913da3a1f 3d84c58f53 bf801b2569 c45ed44450 b8a166c63d
    4677f15edd 9ecae144cd d21f2370f0 95e64e2b1d 006312c2f8 63e05891ef 08f65ec191 1695d5d149
    e24b11a290 08bfc35af9 c345912e7c 890e7d0ed7 96b1400184 f1be80ed22 373318f24a b5c65b9f58
    75996daea0 3dac6e1b3c bf8029d58b 19306a3343 7a8d7fab3a 9caa123f23 399e902890 30bfaafe04
    c5a6280090 c723539008 b2cf58cf7b 2db62cdc40 1f6396d99d aa4d6d3a63 3bb4efda94 3d83e04207
    ab12aae098 da80314392 fa02db7fe7 3822ca3098
"""


def credited(provenance: Provenance, label_hashes: Iterable[str]) -> Provenance:
    """Record CORD's credit where any document is CORD's, and its licence where all are."""
    known = set(_TEST_SPLIT.split())
    from_hub = provenance.source.lower() in _HUB_NAMES
    are_cord = [from_hub or digest[:10] in known for digest in label_hashes]
    if not any(are_cord):
        return provenance
    licence = provenance.licence or ("CC BY 4.0" if all(are_cord) else None)
    return replace(provenance, licence=licence, credit="cord")
