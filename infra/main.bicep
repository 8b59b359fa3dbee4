// With a subscription-scoped template, `azd down` deletes every resource group that the deployment
// wrote to, and the roles in foundry-access.bicep would make the Foundry project's one of them.
targetScope = 'resourceGroup'

@description('Resource id of the Foundry project: /subscriptions/…/resourceGroups/…/providers/Microsoft.CognitiveServices/accounts/…/projects/…')
@minLength(1)
param foundryProjectId string

@description('Name of the hosted agent in that project.')
@minLength(1)
param foundryAgentName string

@description('Object id of a user or group that runs the switchboard CLI against this deployment.')
param operatorId string = ''

@description('Names the table, the queues and the pool\'s sessions. Letters and digits, a letter first.')
@minLength(3)
@maxLength(47) // A queue's name has at most 63 characters, and `-channels-poison` takes 16.
param tableName string = 'switchboard'

@description('Optional app settings, such as { "POOL_SIZE": "8" }. A secret is given as a Key Vault reference.')
param settings object = {}

@description('Instances kept warm, by scale group, such as { "http": 1 }. They are billed while idle.')
param alwaysReady object = {}

// Flex starts another instance at 16 requests, which suits work that is bound by the processor. A
// turn spends nearly all its time waiting for the agent, so at 16 an instance would be billed while
// almost idle, and every small burst would meet a cold start.
@description('HTTP requests that one instance serves at once.')
@minValue(1)
@maxValue(1000)
param requestsPerInstance int = 100

@description('Most instances that the app scales out to.')
@maxValue(1000)
param maximumInstances int = 40

@description('Redundancy of the account that holds the conversations. Not every region has zones.')
@allowed(['Standard_LRS', 'Standard_ZRS', 'Standard_GZRS'])
param storageSku string = 'Standard_LRS'

param location string = resourceGroup().location

// Names depend on the resource group alone, so any azd environment that names it finds the same app.
var suffix = uniqueString(resourceGroup().id)
var name = 'switchboard-${suffix}'
var projectPath = split(foundryProjectId, '/')

// User-assigned, so that its roles exist before the app first starts and outlive the app.
resource identity 'Microsoft.ManagedIdentity/userAssignedIdentities@2023-01-31' = {
  name: name
  location: location
}

module storage 'storage.bicep' = {
  name: 'storage'
  params: {
    name: 'switchboard${suffix}'
    location: location
    sku: storageSku
    tableName: tableName
    gatewayId: identity.properties.principalId
    operatorId: operatorId
  }
}

module vault 'vault.bicep' = {
  name: 'vault'
  params: {
    name: 'kv-${suffix}'
    location: location
    gatewayId: identity.properties.principalId
    operatorId: operatorId
  }
}

module monitoring 'monitoring.bicep' = {
  name: 'monitoring'
  params: {
    name: name
    location: location
    gatewayId: identity.properties.principalId
  }
}

module foundry 'foundry-access.bicep' = {
  name: name
  scope: resourceGroup(projectPath[2], projectPath[4])
  params: {
    accountName: projectPath[8]
    projectName: projectPath[10]
    gatewayId: identity.properties.principalId
    operatorId: operatorId
  }
}

var wiring = {
  FOUNDRY_PROJECT_ENDPOINT: foundry.outputs.projectEndpoint
  FOUNDRY_AGENT_NAME: foundryAgentName
  IDENTITY_SECRET: '@Microsoft.KeyVault(SecretUri=${vault.outputs.identityUri})'
  TABLES_ENDPOINT: storage.outputs.endpoints.table
  TABLE_NAME: tableName
  AZURE_CLIENT_ID: identity.properties.clientId
  APPLICATIONINSIGHTS_CONNECTION_STRING: monitoring.outputs.connectionString
  APPLICATIONINSIGHTS_AUTHENTICATION_STRING: 'ClientId=${identity.properties.clientId};Authorization=AAD'
  AzureWebJobsStorage__credential: 'managedidentity'
  AzureWebJobsStorage__clientId: identity.properties.clientId
  AzureWebJobsStorage__blobServiceUri: storage.outputs.endpoints.blob
  AzureWebJobsStorage__queueServiceUri: storage.outputs.endpoints.queue
  AzureWebJobsStorage__tableServiceUri: storage.outputs.endpoints.table
  // The host would accept 210 MB, on anonymous routes too. At twice the gateway's own limit, a body
  // that is merely too large still gets the gateway's message.
  FUNCTIONS_REQUEST_BODY_SIZE_LIMIT: string(32 * 1024 * 1024)
}

module app 'app.bicep' = {
  name: 'app'
  params: {
    name: name
    location: location
    identityId: identity.id
    packagesUrl: storage.outputs.packagesUrl
    requestsPerInstance: requestsPerInstance
    maximumInstances: maximumInstances
    alwaysReady: alwaysReady
    settings: union(settings, wiring)
  }
}

output SWITCHBOARD_URL string = app.outputs.url
output AZURE_FUNCTION_NAME string = name
output AZURE_KEY_VAULT_NAME string = vault.outputs.name

// For the switchboard CLI.
output FOUNDRY_PROJECT_ENDPOINT string = foundry.outputs.projectEndpoint
output FOUNDRY_AGENT_NAME string = foundryAgentName
output TABLES_ENDPOINT string = storage.outputs.endpoints.table
output TABLE_NAME string = tableName

// For identity-secret.js.
output ARM_APP_URL string = uri(environment().resourceManager, app.outputs.id)
output ARM_IDENTITY_URL string = uri(environment().resourceManager, vault.outputs.identityId)
