"""Asks the installed bridge for the service's status, as the user who runs this. Prints it, or the HTTP status."""
import json
import urllib.error
import urllib.request


def post(path, body):
    request = urllib.request.Request("http://127.0.0.1:7411" + path, json.dumps(body).encode(), {"Origin": "https://till.example"})
    return urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request, timeout=40)


try:
    messages = (json.loads(line[6:]) for line in post("/page", {}) if line.strip())
    post("/call", {"page": next(messages)["page"], "id": 1, "method": "GetStatus"})
    print(next(messages))
except urllib.error.HTTPError as error:
    print(error.code)
