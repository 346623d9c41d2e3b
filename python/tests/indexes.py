"""Packages that the tests build themselves, and servers on this machine that hand them out."""

import base64
import hashlib
import io
import json
import tarfile
import threading
import zipfile
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path


def wheel(folder, name, version, *needs):
    """A package whose module has its version as `V`."""
    info = f"{name}-{version}.dist-info"
    metadata = [f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n"]
    files = {
        f"{name}.py": f"V = {version!r}\n",
        f"{info}/METADATA": "".join(metadata + [f"Requires-Dist: {need}\n" for need in needs]),
        f"{info}/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
    }
    files[f"{info}/RECORD"] = "".join(f"{file},,\n" for file in [*files, f"{info}/RECORD"])
    Path(folder).mkdir(exist_ok=True)
    with zipfile.ZipFile(f"{folder}/{name}-{version}-py3-none-any.whl", "w") as archive:
        for file, text in files.items():
            archive.writestr(file, text)


@contextmanager
def serving(pages, login=None):
    """Gives the host and port at which `pages` are served: for each path, a type and bytes."""

    class Handler(BaseHTTPRequestHandler):
        def do_HEAD(self):
            token = login and f"Basic {base64.b64encode(login.encode()).decode()}"
            status = 200 if self.path in pages else 404
            status = 401 if token and self.headers["Authorization"] != token else status
            kind, body = pages[self.path] if status == 200 else ("text/plain", b"")
            self.send_response(status)
            self.send_header("Content-Type", kind)
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            return body

        def do_GET(self):
            self.wfile.write(self.do_HEAD())

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        try:
            yield f"127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


def simple_index(folder, yanked=()):
    """The pages of an index of the wheels in `folder`."""
    pages = {}
    for file in sorted(Path(folder).iterdir()):
        name, version = file.name.split("-")[:2]
        mark = " data-yanked=''" * ((name, version) in yanked)
        link = f"<a href='/files/{file.name}'{mark}>{file.name}</a>".encode()
        _, links = pages.get(f"/simple/{name}/", ("", b"<!DOCTYPE html>"))
        pages[f"/simple/{name}/"] = "text/html", links + link
        pages[f"/files/{file.name}"] = "application/zip", file.read_bytes()
    return pages


def publish_for_npm(pages, host, name, version, **needs):
    """A package that exports its version, and what its dependencies export."""
    manifest = {"name": name, "version": version, "dependencies": needs}
    fields = [f"v: '{version}'", *(f"{need}: require('{need}')" for need in needs)]
    files = {
        "package.json": json.dumps(manifest),
        "index.js": f"module.exports = {{{','.join(fields)}}}",
    }
    tarball = io.BytesIO()
    with tarfile.open(fileobj=tarball, mode="w:gz") as archive:
        for file, text in files.items():
            entry = tarfile.TarInfo(f"package/{file}")
            entry.size = len(text)
            archive.addfile(entry, io.BytesIO(text.encode()))
    path = f"/{name}/-/{name}-{version}.tgz"
    pages[path] = "application/gzip", tarball.getvalue()
    integrity = "sha512-" + base64.b64encode(hashlib.sha512(tarball.getvalue()).digest()).decode()
    versions = json.loads(pages[f"/{name}"][1])["versions"] if f"/{name}" in pages else {}
    versions[version] = manifest | {
        "dist": {"tarball": f"http://{host}{path}", "integrity": integrity}
    }
    listing = {"name": name, "versions": versions, "dist-tags": {"latest": version}}
    pages[f"/{name}"] = "application/json", json.dumps(listing).encode()
