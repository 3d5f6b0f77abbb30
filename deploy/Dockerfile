# From the project's root:
#   docker build -f deploy/Dockerfile -t mppd .
# Or, to pull nothing and use the binary and the certificates of this machine:
#   make image
ARG FILES=source

FROM --platform=$BUILDPLATFORM docker.io/library/golang:1.26 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY Makefile ./
COPY cmd cmd
COPY internal internal
ARG TARGETOS TARGETARCH VERSION=devel
RUN GOOS=$TARGETOS GOARCH=$TARGETARCH make image-files VERSION=$VERSION

FROM scratch AS source
COPY --from=build /src/bin/image /

FROM scratch AS prebuilt
COPY bin/image /

FROM ${FILES} AS files

FROM scratch
COPY --from=files /root /
COPY --from=files --chown=65532:65532 /writable /
USER 65532:65532
ENV PATH=/bin MPPD_DATA=/data MPPD_LISTEN=0.0.0.0:5432 MPPD_TDS=0.0.0.0:1433 MPPD_EXTERNAL_ROOT=/import MPPD_INIT_DIR=/init
VOLUME /data
EXPOSE 5432 1433
HEALTHCHECK --interval=10s --timeout=8s --start-period=5m CMD ["/bin/mppd", "health"]
ENTRYPOINT ["/bin/mppd"]
CMD ["serve"]
