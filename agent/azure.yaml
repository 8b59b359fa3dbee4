# yaml-language-server: $schema=https://raw.githubusercontent.com/Azure/azure-dev/main/schemas/v1.0/azure.yaml.json

# `azd up` in this folder makes a Foundry project, and deploys the agent to it.
name: switchboard-agent

requiredVersions:
  azd: ">= 1.34.2"
  extensions:
    azure.ai.agents: ">= 1.0.0-beta.19"

infra:
  provider: microsoft.foundry

services:
  project:
    host: azure.ai.project
    # For a real model, uncomment this and `env` below. Choose one that your region offers.
    # deployments:
    #   - name: chat
    #     model: { format: OpenAI, name: gpt-5.4-mini, version: "2026-03-17" }
    #     sku: { name: GlobalStandard, capacity: 50 }

  support:
    host: azure.ai.agent
    kind: hosted
    name: support
    uses: [project]
    project: .
    language: docker
    docker:
      remoteBuild: true
    protocols:
      - protocol: responses
        version: 2.0.0
    container:
      resources: { cpu: "0.5", memory: 1Gi }
    # env:
    #   MODEL_NAME: chat
