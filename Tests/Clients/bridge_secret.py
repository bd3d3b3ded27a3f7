"""usage: bridge_secret.py PORT SECRET

Opens a prompt through the bridge, taps the secret into it and answers it. Prints the answer's text, and keeps the page open.
"""
import http.client
import json
import sys

port, secret = int(sys.argv[1]), sys.argv[2]
calls = http.client.HTTPConnection("127.0.0.1", port)


def post(connection, path, body):
    connection.request("POST", path, json.dumps(body), {"Origin": f"http://127.0.0.1:{port}"})
    return connection.getresponse()


def call(number, method, **parameters):
    post(calls, "/call", {"page": page, "id": number, "method": method, "parameters": parameters}).read()


has_tapped = False
for line in post(http.client.HTTPConnection("127.0.0.1", port), "/page", {}):
    message = json.loads(line[6:]) if line.startswith(b"data: ") else {}
    reply = message.get("parameters", {})
    if "page" in message:
        page = message["page"]
        call(1, "PresentAlert", title="PIN", field="secret")
    elif "answer" in reply:
        print(reply["answer"]["text"], flush=True)
    elif "alert" in reply and not has_tapped:
        has_tapped, alert = True, reply["alert"]["id"]
        call(2, "EditAlert", id=alert, append=secret)
    elif message.get("id") == 2:
        call(3, "DismissAlert", id=alert, index=1)
