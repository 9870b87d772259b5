"""An HTTP server on a free port of loopback, which serves from a thread while it is open."""

from http.server import ThreadingHTTPServer
from threading import Thread


class Loopback(ThreadingHTTPServer):
    request_queue_size = 128

    def __init__(self, handler, tls=None):
        class Quiet(handler):
            def log_message(self, *_):
                pass

        super().__init__(("127.0.0.1", 0), Quiet)
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)
        self.url = f"http{'s' * bool(tls)}://127.0.0.1:{self.server_port}"

    def __enter__(self):
        Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()
