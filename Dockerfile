# An image with ptc alone: no Node, no Deno on PATH, and no root.
FROM denoland/deno:debian-2.9.6 AS build
WORKDIR /source
COPY . .
RUN deno task build:portable

FROM debian:bookworm-slim
RUN apt-get update && apt-get install -y --no-install-recommends ca-certificates \
  && rm -rf /var/lib/apt/lists/* \
  && useradd --create-home --uid 10001 ptc \
  && install -d -o ptc /work
COPY --from=build /source/dist/ptc /usr/local/bin/ptc
USER 10001
ENV HOME=/home/ptc
# Unpacked now, so that a container starts at once, even with a read-only file system.
RUN ptc --version
WORKDIR /work
ENTRYPOINT ["ptc"]
CMD ["help"]
