"""Prometheus metrics."""

import time
from collections.abc import Iterator
from functools import cache

import prometheus_client as prometheus
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector
from starlette.requests import Request
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from toolvane.server.capacity import OUTCOMES
from toolvane.server.gateway import Gateway

_BUCKETS = (0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10)


class Metrics(Collector):
    def __init__(self, gateway: Gateway) -> None:
        self._gateway = gateway
        self._registry = registry = prometheus.CollectorRegistry()
        registry.register(self)
        prometheus.ProcessCollector(registry=registry)
        self._requests = prometheus.Counter(
            "toolvane_http_requests", "Requests answered.", ["route", "status"], registry=registry
        )
        self._seconds = prometheus.Histogram(
            "toolvane_http_request_duration_seconds",
            "Time from a request to the end of its reply.",
            ["route"],
            buckets=_BUCKETS,
            registry=registry,
        )
        self._running = prometheus.Gauge(
            "toolvane_http_requests_in_flight", "Requests being answered.", registry=registry
        )

    def collect(self) -> Iterator[Metric]:
        info = self._gateway.catalog.info()
        yield GaugeMetricFamily("toolvane_catalog_tools", "Tools in the catalog.", info.tools)
        yield GaugeMetricFamily("toolvane_catalog_servers", "Servers in it.", info.servers)
        searches, calls = self._gateway.capacity.searches, self._gateway.capacity.calls
        yield GaugeMetricFamily("toolvane_searches_in_flight", "Searches now.", searches.in_flight)
        running = GaugeMetricFamily(
            "toolvane_tool_calls_in_flight", "Calls now.", labels=["server"]
        )
        ended = CounterMetricFamily("toolvane_tool_calls", "Calls.", labels=["server", "outcome"])
        # This runs on a thread, so the event loop may add a server meanwhile.
        for server in sorted({*self._gateway.callers.roster.server_ids, *calls.in_flight.copy()}):
            running.add_metric([server], calls.in_flight[server])
            for outcome in OUTCOMES:
                ended.add_metric([server, outcome], calls.outcomes[server, outcome])
        yield from (running, ended)

    def endpoint(self, _request: Request) -> Response:
        text = prometheus.generate_latest(self._registry)
        return Response(text, media_type="text/plain; version=0.0.4")

    def middleware(self, app: ASGIApp) -> ASGIApp:
        requests, seconds = cache(self._requests.labels), cache(self._seconds.labels)

        async def measured(scope: Scope, receive: Receive, send: Send) -> None:
            if scope["type"] != "http":
                return await app(scope, receive, send)
            started, status = time.perf_counter(), 500

            async def watch(message: Message) -> None:
                nonlocal status
                status = message.get("status", status)
                await send(message)

            self._running.inc()
            try:
                await app(scope, receive, watch)
            finally:
                self._running.dec()
                # Label by route template, not by path, to keep the labels' cardinality bounded.
                route = getattr(scope.get("route"), "path", "none")
                requests(route, status).inc()
                seconds(route).observe(time.perf_counter() - started)

        return measured
