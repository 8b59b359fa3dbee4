// Runs in the Foundry project's own resource group, and adds nothing to it but roles.

param accountName string
param projectName string
param gatewayId string
param operatorId string

resource account 'Microsoft.CognitiveServices/accounts@2023-05-01' existing = {
  name: accountName
}

// Bicep 0.29 has no types for projects. Only the id is used.
#disable-next-line BCP081
resource project 'Microsoft.CognitiveServices/accounts/projects@2025-06-01' existing = {
  parent: account
  name: projectName
}

// No built-in role may send `x-ms-user-identity`. Gateways on one account share this definition.
resource delegation 'Microsoft.Authorization/roleDefinitions@2022-04-01' = {
  name: guid(toLower(account.id), 'switchboard-delegation')
  properties: {
    // A role's name is unique in its tenant.
    roleName: 'Switchboard User Delegation (${uniqueString(toLower(account.id))})'
    description: 'Calls a Foundry hosted agent on behalf of a named user.'
    type: 'CustomRole'
    assignableScopes: [resourceGroup().id]
    permissions: [
      {
        actions: []
        dataActions: [
          'Microsoft.CognitiveServices/accounts/AIServices/agents/endpoints/UserIdentityImpersonation/action'
        ]
      }
    ]
  }
}

var agentConsumer = 'eed3b665-ab3a-47b6-8f48-c9382fb1dad6'
var roles = [agentConsumer, delegation.name]

resource gatewayAccess 'Microsoft.Authorization/roleAssignments@2022-04-01' = [
  for role in roles: {
    scope: project
    name: guid(toLower(project.id), gatewayId, role)
    properties: {
      principalId: gatewayId
      principalType: 'ServicePrincipal'
      roleDefinitionId: subscriptionResourceId('Microsoft.Authorization/roleDefinitions', role)
    }
  }
]

// `switchboard doctor` and `verify` make delegated calls of their own.
resource operatorAccess 'Microsoft.Authorization/roleAssignments@2022-04-01' = [
  for role in roles: if (!empty(operatorId)) {
    scope: project
    name: guid(toLower(project.id), operatorId, role)
    properties: {
      principalId: operatorId
      roleDefinitionId: subscriptionResourceId('Microsoft.Authorization/roleDefinitions', role)
    }
  }
]

output projectEndpoint string = 'https://${account.properties.customSubDomainName}.services.ai.azure.com/api/projects/${projectName}'
