# yaml-language-server: $schema=https://raw.githubusercontent.com/Azure/azure-dev/main/schemas/v1.0/azure.yaml.json

name: switchboard

requiredVersions:
  # Some older versions build a Node app remotely, whatever `remoteBuild` says.
  azd: ">= 1.27.1"

services:
  gateway:
    host: function
    language: ts
    # azd runs `npm run build` in `project`, then zips `dist` alone. The bundle needs no install.
    project: .
    dist: dist/app
    remoteBuild: false

hooks:
  postprovision:
    posix:
      shell: sh
      run: node infra/identity-secret.js
    windows:
      shell: pwsh
      run: node infra/identity-secret.js
