// Holds IDENTITY_SECRET and the channels' secrets. No template writes a secret, so no deployment
// can replace one: identity-secret.js makes the first, once.

param name string
param location string
param gatewayId string
param operatorId string

var readerRole = '4633458b-17de-408a-b874-0445c86b69e6' // Key Vault Secrets User
var writerRole = 'b86a8fe4-44ce-4948-aee5-eccb2c155cd7' // Key Vault Secrets Officer
var identityPath = 'secrets/IDENTITY-SECRET'

resource vault 'Microsoft.KeyVault/vaults@2023-07-01' = {
  name: name
  location: location
  properties: {
    tenantId: tenant().tenantId
    sku: { family: 'A', name: 'standard' }
    enableRbacAuthorization: true
    enableSoftDelete: true
    softDeleteRetentionInDays: 90
  }
}

resource gatewayAccess 'Microsoft.Authorization/roleAssignments@2022-04-01' = {
  scope: vault
  name: guid(vault.id, gatewayId, readerRole)
  properties: {
    principalId: gatewayId
    principalType: 'ServicePrincipal'
    roleDefinitionId: subscriptionResourceId('Microsoft.Authorization/roleDefinitions', readerRole)
  }
}

// An operator reads IDENTITY_SECRET for the CLI, and stores the channels' secrets.
resource operatorAccess 'Microsoft.Authorization/roleAssignments@2022-04-01' = if (!empty(operatorId)) {
  scope: vault
  name: guid(vault.id, operatorId, writerRole)
  properties: {
    principalId: operatorId
    roleDefinitionId: subscriptionResourceId('Microsoft.Authorization/roleDefinitions', writerRole)
  }
}

output name string = vault.name
output identityId string = '${vault.id}/${identityPath}'
output identityUri string = '${vault.properties.vaultUri}${identityPath}/'
