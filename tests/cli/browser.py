"""Drives a headless Chromium through the DevTools protocol, over a pair of pipes."""
import base64
import json
import os
import select
import subprocess

PATIENCE = 120  # seconds; only a broken test waits so long
FLAGS = """--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking
    --disable-component-update --disable-sync --remote-debugging-pipe --window-size=1280,800"""


class Browser:
    """`problems` collects uncaught errors, and `requests` every address that the page asked for."""

    def __init__(self, folder):
        # Chromium wants the pipes as descriptors 3 and 4, and refuses its sandbox to root.
        self.process = subprocess.Popen(
            ["sh", "-c", 'exec chromium "$@" 3<&0 4>&1 </dev/null >/dev/null', "sh", *FLAGS.split(),
             f"--user-data-dir={folder}", *(["--no-sandbox"] if os.geteuid() == 0 else [])],
            stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, bufsize=0)
        self.unread, self.sent, self.session = b"", 0, {}
        self.problems, self.requests = [], []
        target = self.call("Target.createTarget", url="about:blank")
        self.session = self.call("Target.attachToTarget", flatten=True, **target)
        for domain in ("Page", "Runtime", "Network"):
            self.call(f"{domain}.enable")

    def close(self):
        self.process.stdin.close()
        self.process.wait(PATIENCE)
        self.process.stdout.close()

    def receive(self):
        while b"\0" not in self.unread:
            ready = select.select([self.process.stdout], [], [], PATIENCE)[0]
            more = ready and self.process.stdout.read(1 << 20)
            if not more:
                raise RuntimeError("Chromium does not answer")
            self.unread += more
        text, self.unread = self.unread.split(b"\0", 1)
        message = json.loads(text)
        if message.get("method") == "Runtime.exceptionThrown":
            self.problems.append(message["params"]["exceptionDetails"])
        if message.get("method") == "Network.requestWillBeSent":
            self.requests.append(message["params"]["request"]["url"])
        return message

    def call(self, method, **parameters):
        self.sent += 1
        request = {"id": self.sent, "method": method, "params": parameters, **self.session}
        self.process.stdin.write(json.dumps(request).encode() + b"\0")
        while (message := self.receive()).get("id") != self.sent:
            pass
        if "error" in message:
            raise RuntimeError(message["error"])
        return message["result"]

    def evaluate(self, expression):
        answer = self.call("Runtime.evaluate", expression=expression, awaitPromise=True,
                           returnByValue=True)
        if "exceptionDetails" in answer:
            raise AssertionError(f"{expression}: {answer['result'].get('description')}")
        return answer["result"].get("value")

    def wait(self, condition):
        self.evaluate(f"""(async () => {{
            for (let tries = 0; tries < {PATIENCE * 25}; tries++) {{
                await new Promise((done) => setTimeout(done, 20));
                if ({condition}) return;
            }}
            throw new Error("it never held: " + document.body.innerText.slice(0, 999));
        }})()""")

    def settle(self):
        self.wait("document.body && document.body.dataset.shown === location.hash")

    def load(self, path):
        for url in ("about:blank", path.as_uri()):
            self.call("Page.navigate", url=url)
            self.wait(f"location.href === {json.dumps(url)}")

    def open(self, path):
        self.load(path)
        self.settle()

    def texts(self, selector):
        return self.evaluate(
            f"[...document.querySelectorAll({json.dumps(selector)})].map((x) => x.textContent)")

    def click(self, selector, text=""):
        """With the mouse, on the first match that holds the text."""
        x, y = self.evaluate(f"""{{
            const node = [...document.querySelectorAll({json.dumps(selector)})]
                .find((x) => x.textContent.includes({json.dumps(text)}));
            node.scrollIntoView({{block: "nearest"}});
            const [box] = node.getClientRects();
            [box.x + box.width / 2, box.y + box.height / 2];
        }}""")
        for event in ("mousePressed", "mouseReleased"):
            self.call("Input.dispatchMouseEvent", type=event, x=x, y=y, button="left", clickCount=1)
        self.settle()

    def press(self, *keys):
        for key in keys:
            self.call("Input.dispatchKeyEvent", type="keyDown", key=key,
                      text=key if len(key) == 1 else "")
            self.call("Input.dispatchKeyEvent", type="keyUp", key=key)
            self.settle()

    def screenshot(self):
        return base64.b64decode(self.call("Page.captureScreenshot")["data"])
