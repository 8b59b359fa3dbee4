# Foundry runs linux/amd64: docker build --platform linux/amd64 .
FROM node:24-slim
WORKDIR /app
COPY package.json package-lock.json ./
RUN npm ci --omit=dev --ignore-scripts && npm cache clean --force
COPY . .

# No USER line: Foundry mounts the session's $HOME and does not say who may write to it.
ENV NODE_ENV=production LISTEN_ADDRESS=0.0.0.0
EXPOSE 8088

# Node 24 runs TypeScript as it is. With no shell in between, SIGTERM reaches the agent.
CMD ["node", "main.ts"]
