// The server holds each request for a while, so this asks every few seconds.
addEventListener("load", () => setTimeout(() => location.reload(), 200));
