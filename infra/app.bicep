param name string
param location string
param identityId string
param packagesUrl string
param requestsPerInstance int
param maximumInstances int
param alwaysReady object
@secure()
param settings object

resource plan 'Microsoft.Web/serverfarms@2023-12-01' = {
  name: name
  location: location
  kind: 'functionapp'
  sku: { name: 'FC1', tier: 'FlexConsumption' }
  properties: { reserved: true }
}

resource app 'Microsoft.Web/sites@2023-12-01' = {
  name: name
  location: location
  kind: 'functionapp,linux'
  tags: { 'azd-service-name': 'gateway' }
  identity: {
    type: 'UserAssigned'
    userAssignedIdentities: { '${identityId}': {} }
  }
  properties: {
    serverFarmId: plan.id
    httpsOnly: true
    // Without this, references are resolved as a system-assigned identity, and the app has none.
    keyVaultReferenceIdentity: identityId
    siteConfig: { minTlsVersion: '1.2' }
    functionAppConfig: {
      runtime: { name: 'node', version: '24' }
      deployment: {
        storage: {
          type: 'blobContainer'
          value: packagesUrl
          authentication: {
            type: 'UserAssignedIdentity'
            userAssignedIdentityResourceId: identityId
          }
        }
      }
      scaleAndConcurrency: {
        // One core, which is what one Node process can use.
        instanceMemoryMB: 2048
        maximumInstanceCount: maximumInstances
        triggers: { http: { perInstanceConcurrency: requestsPerInstance } }
        alwaysReady: map(items(alwaysReady), group => { name: group.key, instanceCount: group.value })
      }
    }
  }
}

// Writing settings replaces them all, so those made in the portal or with `az` are read and carried
// over. It takes a module: a resource cannot read itself.
module appSettings 'app-settings.bicep' = {
  name: 'app-settings'
  params: {
    appName: app.name
    settings: union(list('${app.id}/config/appsettings', '2023-12-01').properties, settings)
  }
}

output id string = app.id
output url string = 'https://${app.properties.defaultHostName}'
