param appName string
// Secure, so that a secret which someone set on the app stays out of the deployment history.
@secure()
param settings object

resource appSettings 'Microsoft.Web/sites/config@2023-12-01' = {
  name: '${appName}/appsettings'
  properties: settings
}
