ARG BUILD_IMAGE=rust:1.95-slim-bookworm
ARG RUNTIME_IMAGE=scratch

FROM ${BUILD_IMAGE} AS build
WORKDIR /source
COPY . .
# A static binary needs nothing from the image that runs it. It still picks its SIMD kernel at run time.
RUN cargo rustc --release --locked --package blondie-cli --bin blondie -- -C target-feature=+crt-static -C strip=symbols \
    -C link-arg=-Wl,-z,pack-relative-relocs \
    && mkdir -p /image/usr/local/bin /image/data \
    && cp target/release/blondie /image/usr/local/bin/ \
    && rm -r target

FROM ${RUNTIME_IMAGE}
COPY --from=build /image/usr /usr
COPY --from=build --chown=65532:65532 /image/data /data
USER 65532:65532
WORKDIR /data
EXPOSE 7424
ENTRYPOINT ["/usr/local/bin/blondie"]
