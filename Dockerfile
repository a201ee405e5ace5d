# The gateway alone, for a server. The daemon runs beside the GPU: see docs/remote-access.md.
FROM node:24-slim AS build
WORKDIR /src
COPY package.json package-lock.json ./
RUN npm ci --ignore-scripts
COPY . .
RUN npm run build

FROM node:24-slim
WORKDIR /app
COPY --from=build /src/package.json ./
COPY --from=build /src/bin bin
COPY --from=build /src/dist dist
RUN ln -s /app/bin/hearthgate.js /usr/local/bin/hearthgate && install -d -o node -g node -m 700 /home/node/.hearthgate
USER node
VOLUME /home/node/.hearthgate
EXPOSE 8787
HEALTHCHECK CMD ["node", "-e", "fetch('http://127.0.0.1:8787/healthz').then((reply) => process.exit(reply.ok ? 0 : 1))"]
CMD ["hearthgate", "gateway", "--listen", "0.0.0.0:8787"]
