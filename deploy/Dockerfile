# One image for both programs. Build it from the project's root: docker build -f deploy/Dockerfile -t cleave .
FROM maven:3.10-eclipse-temurin-25 AS build
COPY . /source
RUN mkdir /opt/cleave && tar -C /opt/cleave --strip-components=1 -xzf "$(/source/cleave package)"

FROM eclipse-temurin:25-jdk
RUN useradd --uid 10001 --no-create-home cleave && install -d -o cleave /var/lib/cleave /var/backups/cleave
COPY --from=build /opt/cleave /opt/cleave
USER 10001
WORKDIR /var/lib/cleave
ENTRYPOINT ["/opt/cleave/cleave"]
CMD ["node"]
