# From the repository's root: docker build -f deploy/Dockerfile -t ixw .
# The image has no Postgres, so it needs DATABASE_URL.
FROM golang:1.26 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG VERSION=dev
RUN sh deploy/build.sh "$VERSION" /out

FROM alpine:3
RUN adduser -D -H -u 65532 ixw
COPY --from=build /out/ixw /usr/local/bin/ixw
COPY --from=build /out/licenses /usr/share/licenses/ixw
# A number, so that Kubernetes can tell that it is not root.
USER 65532:65532
EXPOSE 8080
HEALTHCHECK --interval=10s --start-period=60s CMD ["wget", "-q", "-O", "/dev/null", "http://127.0.0.1:8080/readyz"]
ENTRYPOINT ["ixw"]
CMD ["serve", "--addr=:8080", "--log-format=json"]
